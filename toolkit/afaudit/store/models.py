"""Facts about each turn and conversation. They hold no text and depend on no setting."""

from afaudit.database import Database, query

MODELS = ("conversation_facts", "turn_facts")


def refresh(database: Database) -> None:
    """Recompute the sessions that the current load touched."""
    if database.row(query("models/touched_sessions"))["session_count"]:
        _compute(database, "models/replace")


def rebuild(database: Database) -> None:
    """Recompute every session, into tables of the models' present shape."""
    database.run(query("store/include_all_loads"))
    database.run(query("models/touched_sessions"))
    _compute(database, "models/recreate")


def _compute(database: Database, write: str) -> None:
    database.run(query("models/interaction_facts"))
    database.run(query("models/handoff_facts"))
    for model in MODELS:
        database.run(query(f"models/{model}"))
        database.run(query(write, model=model))
    database.run(query("models/summarise"))
