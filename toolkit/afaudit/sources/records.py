"""Children per parent in exports of any object. The counts are kept, and the records are not."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from afaudit.database import Database, query, quote
from afaudit.errors import BadFile
from afaudit.sources.formats import literal_path

# Lower than any likely context cap, so that changing the cap needs no new export.
KEPT_ABOVE = 50
# These point at a few rows by design, and lock none of them.
NO_PARENTS = ("recordtypeid", "createdbyid", "lastmodifiedbyid", "pricebook2id")
STANDARD_OBJECTS = {
    **{"001": "Account", "003": "Contact", "006": "Opportunity", "500": "Case", "00Q": "Lead"},
    **{"00T": "Task", "00U": "Event", "801": "Order", "802": "OrderItem", "02i": "Asset"},
    **{"800": "Contract", "701": "Campaign", "00v": "CampaignMember", "02s": "EmailMessage"},
    **{"00k": "OpportunityLineItem", "0WO": "WorkOrder", "0Q0": "Quote", "00a": "CaseComment"},
}
USUAL_CASE = {name.lower(): name for name in ("AccountId", "OwnerId", "ContactId", "ParentId")}


def id_header(headers: Iterable[str]) -> str | None:
    return next((header for header in headers if header.strip().lower() == "id"), None)


def lookups(headers: Iterable[str]) -> list[str]:
    """Those that may be lookups, going by their names."""
    return [
        header
        for header in headers
        if re.fullmatch(r"(?i)\w+(id|__c)", header.strip())
        and header.strip().lower() not in NO_PARENTS
    ]


def object_name(prefix: str, file: Path) -> str:
    custom = re.search(r"[A-Za-z]\w*__c", file.name)
    return STANDARD_OBJECTS.get(prefix) or (custom[0] if custom else file.name.partition(".")[0])


def count_parents(
    database: Database,
    name: str,
    files: Sequence[Path],
    observed_at: datetime,
    target: Path,
) -> bool:
    """Count one object's Parquet files, given oldest first. False if they have no lookup."""
    database.run(query("staging/kinds"))
    described = database.rows(query("sources/records"), paths=list(map(literal_path, files)))
    headers = [column["column_name"] for column in described]
    named = {header.strip().lower(): quote(header) for header in headers}
    database.run(
        query(
            "sources/distinct_records", id=named["id"], is_deleted=named.get("isdeleted", "false")
        )
    )
    has_lookup = False
    for header in lookups(headers):
        found = database.row(query("sources/children", field=quote(header)))
        if found["ids"] <= found["others"]:
            continue
        if found["others"]:
            raise BadFile(
                f"The export of {name}, column {header}: {found['example']!r} is not a record id, "
                "as the rest of the column is. Correct it, or leave the column out."
            )
        has_lookup = True
        database.run(
            query("sources/parent_counts"),
            object=name,
            field=USUAL_CASE.get(header.strip().lower(), header.strip()),
            kept_above=KEPT_ABOVE,
            observed_at=observed_at,
        )
    database.run(query("sources/save_counts"), target=str(target))
    return has_lookup
