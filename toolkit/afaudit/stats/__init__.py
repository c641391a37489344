"""Statistics as pure functions. None of them knows a store."""
