"""Pulling from an org into the store, and checking that it can be done."""
