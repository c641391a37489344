"""The release decision: keep a new version, roll it back, or wait for more."""
