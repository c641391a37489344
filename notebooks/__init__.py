"""The built-in notebooks, shipped as package data."""
