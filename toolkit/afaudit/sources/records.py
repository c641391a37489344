"""Counts children per parent in exports of any object. Records are not kept."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from afaudit.database import Database, query, quote
from afaudit.errors import BadFile
from afaudit.sources.formats import literal_path
from afaudit.tables import spelled

# Lower than any likely context cap, so that changing the cap needs no new export.
KEPT_ABOVE = 50
# These point at a few rows by design, and lock none of them.
NO_PARENTS = ("recordtypeid", "createdbyid", "lastmodifiedbyid", "pricebook2id")
_ID = "^ *[a-zA-Z0-9]{15}([a-zA-Z0-9]{3})? *$"
STANDARD_OBJECTS = {
    **{"001": "Account", "003": "Contact", "006": "Opportunity", "500": "Case", "00Q": "Lead"},
    **{"00T": "Task", "00U": "Event", "801": "Order", "802": "OrderItem", "02i": "Asset"},
    **{"800": "Contract", "701": "Campaign", "00v": "CampaignMember", "02s": "EmailMessage"},
    **{"00k": "OpportunityLineItem", "0WO": "WorkOrder", "0Q0": "Quote", "00a": "CaseComment"},
}
USUAL_CASE = {
    f"{name.lower()}id": f"{name}Id"
    for name in (*STANDARD_OBJECTS.values(), "Owner", "Parent", "What", "Who", "ReportsTo", "User")
}


@dataclass(frozen=True, order=True)
class Export:
    saved_at: datetime
    origin: str
    parquet: Path
    # The first characters of its ids, which the files of one object share.
    prefix: str
    name: str
    id_header: str
    headers: Sequence[str] = field(compare=False)

    @property
    def fields(self) -> dict[str, str]:
        """The header of each possible lookup, by its name in lower case."""
        others = [header for header in lookups(self.headers) if header != self.id_header]
        return {field_name(header).lower(): header for header in others}


def field_name(header: str) -> str:
    """`Account ID`, `ACCOUNTID` and `Account.Id` are all AccountId."""
    name = re.sub(r"(?i)__r\.id$|__c$", "__c", header.strip())
    name = re.sub(r"(?i)^(\w+)\.id$", r"\1Id", name)
    if label := re.fullmatch(r"(?i)([\w ]+?):? id( *[↑↓])?", name):
        name = f"{label[1].replace(' ', '')}Id"
    return USUAL_CASE.get(name.lower(), name)


def lookups(headers: Iterable[str]) -> list[str]:
    return [
        header
        for header in headers
        if re.fullmatch(r"(?i)\w+(id|__c)", name := field_name(header))
        and name.lower() not in NO_PARENTS
    ]


def may_be_records(headers: Sequence[str]) -> bool:
    named = lookups(headers)
    return bool(named and spelled("Id", headers)) or sum(" " in name for name in named) > 1


def id_header(database: Database, parquet: Path, headers: Sequence[str]) -> str | None:
    """Find the id column. A report names it like a lookup, but it is unique."""
    if plain := [header for header in headers if header.strip().lower() == "id"]:
        return plain[0]
    for header in lookups(headers):
        unique = f"select count(distinct {quote(header)}) = count(*) as ok from read_parquet($path)"
        if " " in header and database.row(unique, path=literal_path(parquet))["ok"]:
            return header
    return None


def id_prefix(database: Database, parquet: Path, header: str) -> str | None:
    sample = query("sources/id_prefix", id=quote(header))
    prefix: str | None = database.row(sample, path=literal_path(parquet))["prefix"]
    return prefix


def object_name(database: Database, prefix: str, parquet: Path, file: Path) -> str:
    """Name the object from its id prefix, its type column or the file's name."""
    if prefix in STANDARD_OBJECTS:
        return STANDARD_OBJECTS[prefix]
    first_row = "from read_parquet($path, hive_partitioning = false) limit 1"
    for row in database.rows(first_row, path=literal_path(parquet)):
        marks = f"{row.get('attributes')} {row.get('_')}"
        if marked := re.search(r"""type["']: ?["'](\w+)|\[(\w+)\]$""", marks):
            return marked[1] or marked[2]
    custom = re.search(r"[A-Za-z]\w*__c", file.name)
    return custom[0] if custom else file.name.partition(".")[0]


def count_parents(database: Database, exports: Sequence[Export], target: Path) -> list[str]:
    """Count one object's files, given oldest first. Returns the fields that were lookups."""
    names = {key: field_name(header) for export in exports for key, header in export.fields.items()}
    database.run(query("sources/small_memory"))
    database.run(query("staging/shared_rules"))
    database.run(query("staging/kinds"))
    database.run(
        query("sources/records", files=" union all ".join(_selects(exports, list(names)))),
        paths=[literal_path(export.parquet) for export in exports],
    )
    for bad in database.rows(query("sources/bad_flag")):
        problem = f"{bad['value']!r} is neither true nor false"
        raise _bad_cell(exports, bad["place"], "IsDeleted", problem)
    counted: list[str] = []
    settled: list[int] = []
    for key, name in names.items():
        has_ids = database.rows(f"select 1 from exported where {quote(key)} ~ $id limit 1", id=_ID)
        if not has_ids and key not in USUAL_CASE:
            continue
        files = [number for number, export in enumerate(exports, 1) if key in export.fields]
        if files != settled:
            database.run(query("sources/uncounted"), files=(settled := files))
        found = database.row(query("sources/children", field=quote(key)))
        if found["others"]:
            # A text field can hold what looks like an id, but a standard lookup holds nothing else.
            if found["ids"] > found["others"] or (has_ids and key in USUAL_CASE):
                bad = database.row(query("sources/find_value", field=quote(key)), **found)
                problem = f"{found['example']!r} is not a record id, as others there are"
                raise _bad_cell(exports, bad["place"], key, problem)
            continue
        counted.append(name)
        database.run(
            query("sources/parent_counts"),
            object=exports[-1].name,
            field=name,
            kept_above=KEPT_ABOVE,
            observed_at=exports[-1].saved_at,
        )
    database.run("copy counts to $target (format parquet)", target=str(target))
    return counted


def _selects(exports: Sequence[Export], keys: Sequence[str]) -> Iterable[str]:
    for number, export in enumerate(exports):
        # Null is left to mean that the file lacks the column.
        fields = {key: f"concat({quote(header)})" for key, header in export.fields.items()}
        deleted = spelled("IsDeleted|Deleted", export.headers)
        modified = spelled("SystemModstamp|LastModifiedDate", export.headers)
        yield query(
            "sources/record_file",
            number=str(number + 1),
            id=quote(export.id_header),
            is_deleted=quote(deleted[0]) if deleted else "null",
            modified_at=quote(modified[0]) if modified else "null",
            fields="".join(f", {fields.get(key, 'null::varchar')} as {quote(key)}" for key in keys),
        )


def _bad_cell(exports: Sequence[Export], place: int, key: str, problem: str) -> BadFile:
    number, row = divmod(place, 2**40)
    export = exports[number - 1]
    return BadFile(
        f"{export.origin}, row {row}, column {export.fields.get(key, key)}: {problem}. "
        "Correct it, or leave the column out."
    )
