"""What it takes to declare a Salesforce table, and how its spellings are matched."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

# Each kind is cleaned by the macro `as_<kind>` in queries/staging/kinds.sql.
Kind = Literal["name", "code", "record_id", "org_id", "time", "flag", "text", "payload"]

SIMULATED_ORG_ID = "00DSIMULATED000"


def bare(name: str) -> str:
    """A name without what varies between orgs and exports: case, namespace, suffix, spaces."""
    name = re.sub(r"(dmo|_std)?__(dlm|dll|c)$", "", name.strip().lower())
    name = re.sub(r"[\s_]", "", name.rpartition("__")[2])
    return re.sub(r"(type|role)id$", r"\1", name)


def spelled(spellings: str, headers: Iterable[str]) -> tuple[str, ...]:
    """The headers that are one of the `|`-separated spellings, best first."""
    wanted = [bare(spelling) for spelling in spellings.split("|")]
    found = (header for header in headers if bare(header) in wanted)
    return tuple(sorted(found, key=lambda header: (wanted.index(bare(header)), len(header))))


@dataclass(frozen=True)
class Column:
    name: str
    spellings: str
    kind: Kind = "name"
    # What cannot be seen without this column. Each row remembers whether it came with it.
    needed_for: str = ""


@dataclass(frozen=True)
class Table:
    """One Salesforce table. Its first column is the key."""

    name: str
    salesforce_name: str
    columns: tuple[Column, ...]
    # Columns that a file must have to be this table, the most telling one first.
    signature: tuple[str, ...]
    time_column: str
    # Stands in for the key where Salesforce wrote NOT_SET.
    fallback_key: tuple[str, ...]
    # A Data 360 table, which has a namespace in front of most names; else a core object.
    is_data_360: bool = False
    # The first characters of a record id, which identify an export too narrow to have a signature.
    id_prefix: str = ""
    # For records that change: statuses in the order that work moves through them.
    open_statuses: tuple[str, ...] = ()
    final_statuses: tuple[str, ...] = ()

    @property
    def stored_as(self) -> str:
        return f"sf_{self.name}"

    @property
    def api_name(self) -> str:
        """In the usual spelling: that of the default data space."""
        return f"ssot__{self.salesforce_name}__dlm" if self.is_data_360 else self.salesforce_name

    def api_column(self, column: Column) -> str:
        usual = column.spellings.split("|")[0]
        return f"ssot__{usual}__c" if self.is_data_360 else usual

    def lacks(self, headers: Sequence[str]) -> list[str]:
        """The parts of the signature that these headers do not have."""
        return [spellings for spellings in self.signature if not spelled(spellings, headers)]


ID = Column("id", "Id")
RECORD_ID = Column("id", "Id", "record_id")
ORG_ID = Column("org_id", "ExternalSourceId|InternalOrganizationId|OrgId|OrganizationId", "org_id")
