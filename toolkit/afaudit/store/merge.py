"""Merges the staged rows of one table into the stored ones."""

from math import ceil

from afaudit.database import Database, query, quote
from afaudit.sources.batch import Batch
from afaudit.store.conflicts import OnConflict, resolve
from afaudit.tables import Table
from afaudit.tables.declaration import MODIFIED_AT

# Merging holds a key's text in memory, so repeated keys are merged this many at a time.
KEYS_PER_MERGE = 50_000


def merge(database: Database, group: list[Batch], on_conflict: OnConflict) -> tuple[int, int]:
    """Append rows with new keys, and fold the rest column by column. Counts added and updated.

    Every fold is a maximum, so among rows that do not conflict neither order nor repetition can
    change the result, and a null never replaces a value.
    """
    table = group[0].table
    name = quote(table.stored_as)
    plan = database.row(query("store/plan_merge", table=name))
    fresh = sum(batch.row_count for batch in group) - plan["held_back"]
    added, updated = fresh, 0
    if plan["contested_keys"]:
        described = database.rows(query("store/collect_contested", table=name))
        columns = [column["column_name"] for column in described if column["column_name"] != "key"]
        resolve(database, group, columns, on_conflict)
        folds = [f"{_fold(table, column)} as {quote(column)}" for column in columns]
        parts = ceil(plan["contested_keys"] / KEYS_PER_MERGE)
        fold = query("store/fold_contested", folds=", ".join(folds))
        for part in range(parts):
            database.run(fold, part=part, parts=parts)
        counts = database.row(query("store/replace_contested", table=name))
        added, updated = added + counts["added"], counts["updated"]
    if fresh:
        database.run(
            f"insert into {name} by name select * exclude (place) from staged "
            "where place not in (select place from held_back)"
        )
    return added, updated


def _fold(table: Table, column: str) -> str:
    name = quote(column)
    if column == "row_hash":
        # A row that was put together from several is a repeat of none of them.
        return "if(min(row_hash) = max(row_hash), max(row_hash), null)"
    rank = next((declared.ranked_by for declared in table.columns if declared.name == column), "")
    if not rank and MODIFIED_AT in table.columns:
        return f"arg_max({name}, (coalesce(modified_at, '-infinity'), {name}))"
    return f"arg_max({name}, ({quote(rank)}, {name}))" if rank else f"max({name})"
