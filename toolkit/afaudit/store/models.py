"""Facts about each turn and conversation. They hold no text and depend on no setting."""

from afaudit.database import Database, query, quote
from afaudit.tables import TABLES, Table

MODELS = ("conversation_facts", "turn_facts")
STAGES = ("part_interactions", "part_messages", "step_totals", "interaction_facts", *MODELS)
# As many as are computed within DuckDB's memory.
SESSIONS_PER_PART = 250_000
KEYED_BY_CONVERSATION = [
    table.stored_as for table in TABLES.values() if table.is_keyed_by_conversation
]


def refresh(database: Database) -> None:
    """Recompute the sessions that the current load touched."""
    if _find_touched(database):
        database.run(query("models/forget"))
        _compute(database, _plan(database))
    if database.rows("from displaced limit 1"):
        database.run(query("models/follow_messages"))


def displace(database: Database, table: Table) -> None:
    """Call it before the rows in `leaving` go, so that `refresh` recomputes their sessions."""
    database.run(query("store/mark_leaving", table=quote(table.stored_as)))
    _find_touched(database)
    database.run(query("models/displace"))
    for keyed in KEYED_BY_CONVERSATION:
        database.run(query("models/free_rows", table=keyed))


def rebuild(database: Database) -> None:
    """Recompute every session, into tables of the models' present shape."""
    database.run(query("store/include_all_loads"))
    _find_touched(database)
    parts = _plan(database)
    database.run(query("models/choose_part"), part=0)
    for model in MODELS:
        database.run(f"create or replace table {model} as {_part(f'from new_{model}')} limit 0")
    _compute(database, parts)


def _find_touched(database: Database) -> int:
    if database.row(query("models/sub_sessions"))["has_sub_sessions"]:
        for table in (*KEYED_BY_CONVERSATION, "scored_responses"):
            database.run(query("models/adopt_rows", table=table))
    found = database.row(query("models/touched_sessions"), sessions_per_part=SESSIONS_PER_PART)
    return int(found["sessions"])


def _plan(database: Database) -> range:
    database.run(query("models/second_copies"))
    # Work items cut across parts, and few sessions have a handoff, so those are found in one go.
    database.run(query("models/handoff_facts"))
    return range(database.row(query("models/parts"))["parts"])


def _compute(database: Database, parts: range) -> None:
    for part in parts:
        database.run(query("models/choose_part"), part=part)
        database.run(_part(query("models/save")))
    database.run(query("models/summarise"))


def _part(outcome: str) -> str:
    stages = {name: query(f"models/{name}") for name in STAGES}
    return query("models/part", outcome=outcome, **stages)
