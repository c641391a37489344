"""Screens responses against their evidence. Nothing here knows a store."""
