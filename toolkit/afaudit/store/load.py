"""The one load path: check the org, merge each table, then refresh the models that changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import duckdb

from afaudit.database import Database, query, quote
from afaudit.errors import WrongOrg
from afaudit.sources.batch import Batch
from afaudit.store import models
from afaudit.store.staging import define_kinds, stage
from afaudit.store.unreadable import explain
from afaudit.tables import SIMULATED_ORG_ID, Table, spelled
from afaudit.tables.declaration import MODIFIED_AT

# Merging holds a key's text in memory, so repeated keys are merged this many at a time.
KEYS_PER_MERGE = 50_000


@dataclass(frozen=True)
class Loaded:
    table: str
    files: int
    rows_read: int
    rows_added: int
    rows_updated: int


def load(
    database: Database,
    batches: Sequence[Batch],
    *,
    org_id: str | None = None,
    is_demo: bool = False,
) -> list[Loaded]:
    """Merge the batches in one transaction: the store gets all of them or none.

    `org_id` is the org that they came from, where the source knows it.
    """
    alike: dict[tuple[object, ...], list[Batch]] = defaultdict(list)
    for batch in batches:
        alike[batch.table.name, batch.schema, batch.timezone, batch.is_escaped].append(batch)
    changes: dict[str, list[tuple[int, int]]] = defaultdict(list)
    tables = {batch.table.name: batch.table for batch in batches}
    group: list[Batch] = []
    define_kinds(database)
    try:
        with database.transaction():
            database.run(query("store/begin_load"))
            before = database.row(query("store/state"))
            if before["is_demo"] and not is_demo:
                raise WrongOrg(
                    "This store holds the demo's simulated data and takes no other rows. "
                    "Name another with --store."
                )
            org_ids = {before["org_id"]} - {None}
            if org_id:
                _admit(org_id, "The login", org_ids, has_rows=before["has_rows"])
            for group in alike.values():
                stage(database, group[0].table, group)
                _admit_staged(database, group, org_ids, has_rows=before["has_rows"])
                changes[group[0].table.name].append(_merge(database, group))
            group = []
            if batches:
                models.refresh(database)
            database.run(query("store/end_load"), org_id=min(org_ids, default=None), demo=is_demo)
    except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
        if not group:
            raise
        raise explain(database, group, error) from None
    return [
        Loaded(
            table=tables[name].salesforce_name,
            files=sum(batch.table.name == name for batch in batches),
            rows_read=sum(batch.row_count for batch in batches if batch.table.name == name),
            rows_added=sum(added for added, _ in counts),
            rows_updated=sum(updated for _, updated in counts),
        )
        for name, counts in changes.items()
    ]


def _admit_staged(
    database: Database, group: list[Batch], known: set[str], *, has_rows: bool
) -> None:
    columns, headers = group[0].table.columns, group[0].headers
    if any(one.kind == "org_id" and spelled(one.spellings, headers) for one in columns):
        for row in database.rows(query("store/staged_orgs")):
            _admit(row["org_id"], group[row["file_index"]].origin, known, has_rows=has_rows)


def _admit(org_id: str, origin: str, known: set[str], *, has_rows: bool) -> None:
    """Add an org to those known, unless that makes two."""
    if known - {org_id}:
        raise WrongOrg(
            f"{origin} has rows from org {org_id}, but a store holds one org and this one is for "
            f"{min(known)}. Nothing was loaded. Give each org its own --store, and to import "
            "an export that mixes orgs, name the one to keep with --org-id."
        )
    if not known and org_id == SIMULATED_ORG_ID and has_rows:
        raise WrongOrg(f"{origin} is simulated and this store is not. Use another --store.")
    known.add(org_id)


def _merge(database: Database, group: list[Batch]) -> tuple[int, int]:
    """Append rows with new keys, and fold the rest column by column. Counts added and updated.

    Every fold is a maximum, so neither order nor repetition can change the result, and a null
    never replaces a value.
    """
    table = group[0].table
    name = quote(table.stored_as)
    plan = database.row(query("store/plan_merge", table=name))
    fresh = sum(batch.row_count for batch in group) - plan["held_back"]
    added, updated = fresh, 0
    if plan["contested_keys"]:
        described = database.rows(query("store/collect_contested", table=name))
        columns = [column["column_name"] for column in described if column["column_name"] != "key"]
        folds = [f"{_fold(table, column)} as {quote(column)}" for column in columns]
        parts = ceil(plan["contested_keys"] / KEYS_PER_MERGE)
        fold = query("store/fold_contested", folds=", ".join(folds))
        for part in range(parts):
            database.run(fold, part=part, parts=parts)
        counts = database.row(query("store/replace_contested", table=name))
        added, updated = added + counts["added"], counts["updated"]
    if fresh:
        database.run(query("store/append_fresh", table=name))
    return added, updated


def _fold(table: Table, column: str) -> str:
    name = quote(column)
    rank = next((one.ranked_by for one in table.columns if one.name == column), "")
    if not rank and MODIFIED_AT in table.columns:
        return f"arg_max({name}, (coalesce(modified_at, '-infinity'), {name}))"
    return f"arg_max({name}, ({quote(rank)}, {name}))" if rank else f"max({name})"
