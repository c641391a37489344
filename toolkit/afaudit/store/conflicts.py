"""Resolves new rows that contradict values which should never change."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Literal

from afaudit.database import Database, Row, query, quote
from afaudit.errors import Conflict
from afaudit.sources.batch import Batch
from afaudit.store import coverage, models
from afaudit.tables import Column, Table, spelled
from afaudit.tables.declaration import MODIFIED_AT, ORG_ID
from afaudit.words import count

# `trust` is for the org's own answer: it replaces what it can, and never stops.
type OnConflict = Literal["stop", "replace", "keep", "trust"]


def resolve(
    database: Database, group: Sequence[Batch], stored: Collection[str], choice: OnConflict
) -> None:
    """Take the losing side of each conflict out of the table `versions`, or stop the load."""
    table = group[0].table
    columns = _as_stored(table, stored)
    rules = {name: rule for name in columns if (rule := _rule(table, columns[name], choice))}
    times = [name for name, column in columns.items() if column.kind == "time"]
    if group[0].is_rebuilt or not rules:
        return
    search = query(
        "store/find_conflicts",
        columns=", ".join(f"max({name}) as {name}" for name in map(quote, rules)),
        differences=" or ".join(f"min({quote(name)}) <> max({quote(name)})" for name in rules),
        contradictions=", ".join(
            f"if(not {rule}(earlier.{quote(name)}, later.{quote(name)}), '{name}', null)"
            for name, rule in rules.items()
        ),
    )
    found = database.row(search, times=times, is_sessions=table.name == "sessions")
    if not found["rows"]:
        return
    if choice == "stop" or (found["is_between_files"] and choice != "trust"):
        raise Conflict(_explanation(database, group, columns, found))
    if choice == "keep":
        database.run(
            "delete from versions where origin >= 0 and key in (select key from conflicts)"
        )
        return
    database.run(query("store/leaving_conflicts", time=quote(table.time_column)))
    if found["is_beyond_times"]:
        models.displace(database, table)
    if choice == "replace":
        coverage.withdraw(database, table, "imported")
    if (left := _replace(database, group[0], columns, times)) and choice == "replace":
        raise Conflict(
            f"{group[0].origin} cannot replace {left:,} stored rows, because they have columns "
            "that it lacks. Nothing was loaded. Export it with every column, or take the stored "
            "rows out first with `afaudit remove`."
        )


def _as_stored(table: Table, stored: Collection[str]) -> dict[str, Column]:
    """The declared columns under their stored names. Some ids are stored only as keys."""
    columns = {}
    for column in table.columns[1:]:
        name = column.name if column.name in stored else column.name.replace("_id", "_key")
        if name in stored and column != ORG_ID and not column.is_computed:
            columns[name] = column
    return columns


def _rule(table: Table, column: Column, choice: OnConflict) -> str | None:
    """The macro that says whether two of the column's values agree. None if any two do."""
    if MODIFIED_AT in table.columns:
        return "same_start" if column.kind == "time" and column != MODIFIED_AT else None
    if column.may_change or column.kind == "preview_mark":
        end = "same_time" if choice == "replace" else "same_end"
        return end if column.kind == "time" else None
    return f"same_{column.kind if column.kind in ('time', 'number', 'text', 'payload') else 'name'}"


def _replace(database: Database, batch: Batch, columns: dict[str, Column], times: list[str]) -> int:
    """Replace conflicting stored rows, and count those that could not be."""
    texts = (column for column in columns.values() if column.kind in ("text", "payload"))
    # A status is ranked by its time.
    timed = [quote(name) for name in times]
    if batch.table.final_statuses:
        timed.append("status_rank")
    replace = query(
        "store/replace_stored",
        is_whole=" and ".join(
            f"(count({name}) = 0 or count({name}) filter (origin >= 0) > 0)"
            for name in map(quote, columns)
        ),
        given_times=", ".join(
            f"count({name}) filter (origin >= 0) > 0 as {name}" for name in timed
        ),
        cleared_times=", ".join(
            f"{name} = if(replaced.{name}, null, versions.{name})" for name in timed
        ),
    )
    has_all_text = all(spelled(column.spellings, batch.headers) for column in texts)
    return int(database.row(replace, has_all_text=has_all_text, times=times)["rows"])


def _explanation(
    database: Database, group: Sequence[Batch], columns: dict[str, Column], found: Row
) -> str:
    def origin(number: int) -> str:
        if number >= 0:
            return group[number].origin
        return "an earlier file" if number == -1 else "the store"

    lines = [
        f"Values that should never change are contradicted in {count(found['rows'], 'row')} of "
        f"{group[0].table.salesforce_name}. Nothing was loaded."
    ]
    for example in database.rows(query("store/conflict_examples"), **found):
        column = columns[example["name"]]
        sides = [
            (example[side][example["name"]], origin(example[f"{side}_origin"]))
            for side in ("later", "earlier")
        ]
        # Neither customers' text nor a key is fit to print.
        is_shown = column.kind not in ("text", "payload") and column.name == example["name"]
        difference = (
            ", but ".join(f"{_shown(value)} in {where}" for value, where in sides)
            if is_shown
            else f"differs between {sides[0][1]} and {sides[1][1]}"
        )
        lines.append(f"  {example['id']}, {column.spellings.split('|')[0]}: {difference}")
    if found["is_between_files"]:
        return "\n".join([*lines, "The files disagree, so import them one at a time."])
    remedy = "Add --replace to take the file's values, or --keep to keep the stored ones."
    return "\n".join([*lines, remedy])


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return repr(value)
