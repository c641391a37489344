"""Facts about each turn and conversation. They hold no text and depend on no setting."""

from afaudit.database import Database, query

MODELS = ("conversation_facts", "turn_facts")
# More at once would spill gigabytes to disk.
SESSIONS_PER_PART = 1_250_000


def refresh(database: Database) -> None:
    """Recompute the sessions that the current load touched."""
    if sessions := database.row(query("models/touched_sessions"))["session_count"]:
        _compute(database, sessions, "models/replace")


def rebuild(database: Database) -> None:
    """Recompute every session, into tables of the models' present shape."""
    database.run(query("store/include_all_loads"))
    sessions = database.row(query("models/touched_sessions"))["session_count"]
    _compute(database, sessions, "models/recreate")


def _compute(database: Database, sessions: int, first_write: str) -> None:
    parts = sessions // SESSIONS_PER_PART + 1
    for part in range(parts):
        database.run(query("models/part"), part=part, parts=parts)
        database.run(query("models/interaction_facts"))
        database.run(query("models/handoff_facts"))
        for model in MODELS:
            database.run(query(f"models/{model}"))
            database.run(query("models/replace" if part else first_write, model=model))
    database.run(query("models/summarise"))
