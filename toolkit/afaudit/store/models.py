"""Facts about each turn and conversation. They hold no text and depend on no setting."""

from afaudit.database import Database, query

MODELS = ("conversation_facts", "turn_facts")
STAGES = ("part_messages", "step_totals", "interaction_facts", "handoff_facts", *MODELS)
# As many as are computed within DuckDB's memory.
SESSIONS_PER_PART = 500_000


def refresh(database: Database) -> None:
    """Recompute the sessions that the current load touched."""
    if parts := _find_touched(database):
        database.run(query("models/forget"))
        _compute(database, parts)


def rebuild(database: Database) -> None:
    """Recompute every session, into tables of the models' present shape."""
    database.run(query("store/include_all_loads"))
    parts = _find_touched(database)
    for model in MODELS:
        rows = _part(f"from new_{model}")
        database.run(query("models/recreate", model=model, rows=rows), part=0)
    _compute(database, parts)


def _find_touched(database: Database) -> int:
    found = database.row(query("models/touched_sessions"), sessions_per_part=SESSIONS_PER_PART)
    return int(found["parts"])


def _compute(database: Database, parts: int) -> None:
    for part in range(parts):
        database.run(_part(query("models/save")), part=part)
    database.run(query("models/summarise"))


def _part(outcome: str) -> str:
    stages = {name: query(f"models/{name}") for name in STAGES}
    return query("models/part", outcome=outcome, **stages)
