"""The one load path: check the org, merge each table, then refresh the models that changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from afaudit.database import Database, query
from afaudit.errors import WrongOrg
from afaudit.sources.batch import Batch
from afaudit.store import models
from afaudit.store.conflicts import OnConflict
from afaudit.store.merge import merge
from afaudit.store.staging import define_kinds, stage
from afaudit.store.unreadable import explain
from afaudit.tables import spelled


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
    on_conflict: OnConflict = "trust",
) -> list[Loaded]:
    """Merge the batches in one transaction: the store gets all of them or none.

    `org_id` is the org that they came from, where the source knows it.
    """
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
                _admit(org_id, "The login", org_ids)
            for group in alike(batches):
                stage(database, group[0].table, group)
                _admit_staged(database, group, org_ids)
                changes[group[0].table.name].append(merge(database, group, on_conflict))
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


def alike(batches: Sequence[Batch]) -> list[list[Batch]]:
    """In groups that can be staged together."""
    groups: dict[tuple[object, ...], list[Batch]] = defaultdict(list)
    for batch in batches:
        groups[
            batch.table.name, batch.schema, batch.timezone, batch.is_escaped, batch.is_rebuilt
        ].append(batch)
    return list(groups.values())


def _admit_staged(database: Database, group: list[Batch], known: set[str]) -> None:
    columns, headers = group[0].table.columns, group[0].headers
    if any(column.kind == "org_id" and spelled(column.spellings, headers) for column in columns):
        for row in database.rows(query("store/staged_orgs")):
            _admit(row["org_id"], group[row["file_index"]].origin, known)


def _admit(org_id: str, origin: str, known: set[str]) -> None:
    """Add an org to those known, unless that makes two."""
    if known - {org_id}:
        raise WrongOrg(
            f"{origin} has rows from org {org_id}, but a store holds one org and this one is for "
            f"{min(known)}. Nothing was loaded. Give each org its own --store, and to import "
            "an export that mixes orgs, name the one to keep with --org-id."
        )
    known.add(org_id)
