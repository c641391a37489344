"""The SQL, shipped as package data."""
