"""What it takes to declare a Salesforce table, and how its spellings are matched."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

# Each kind is cleaned by the macro `as_<kind>` in queries/staging/kinds.sql.
type Kind = Literal[
    "name",
    "code",
    "record_id",
    "org_id",
    "quoted",
    "time",
    "flag",
    "number",
    "text",
    "payload",
    # These keep one fact from a column whose other contents may be personal.
    "preview_mark",
    "trace_attribute",
    "tag_value",
]


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    """A name without what varies between orgs and exports: case, namespace, suffix, spaces."""
    name = re.sub(r"(dmo|_std)?__(dlm|dll|c)$", "", name.strip().lower())
    name = re.sub(r"[\s_:↑↓]", "", name.rpartition("__")[2])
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
    # A staged fact that says which of two differing values to keep; else the greater is kept.
    ranked_by: str = ""
    # Salesforce or a user may rewrite it, so a later export that differs is no contradiction.
    may_change: bool = False
    # No org has it. A lean sync has Data 360 compute it.
    is_computed: bool = False
    # Its headings in a Salesforce report, where they are more than its name with spaces.
    labels: str = ""
    # The values of a picklist that the audits compare it with. A report shows them as labels.
    choices: tuple[str, ...] = ()

    def blind_spot(self, origin: str) -> str:
        return (
            f"{origin} came without {self.spellings.split('|')[0]}, and so cannot show "
            f"{self.needed_for}. Load it again with that column."
        )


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
    # How the name is usually written. Those of Data 360 end in __dlm or __dll.
    api_pattern: str = "{}"
    other_names: tuple[str, ...] = ()
    # The first characters of a record id, which identify an export too narrow to have a signature.
    id_prefix: str = ""
    # For records that change: statuses in the order that work moves through them.
    open_statuses: tuple[str, ...] = ()
    final_statuses: tuple[str, ...] = ()
    # Data 360 bills for reading a table, so one that no audit uses is synced only on request.
    synced: Literal["always", "on_request", "never"] = "always"
    # Core objects have the same columns, so a file must also spell them as Data 360 does.
    has_common_columns: bool = False
    # Its rows make up conversations, which say when the data begins and ends.
    is_trace: bool = False
    # It adds to conversations, maybe much later, so its times say nothing of when the data ends.
    follows_traces: bool = False
    # Without it there is nothing to audit, so a sync that cannot read it has failed.
    is_essential: bool = False
    # A healthy org has no rows, so a sync that finds none has still seen something.
    is_empty_when_well: bool = False
    # Its rows come in bursts, so a long pause between two is no sign that any are missing.
    is_sporadic: bool = False
    # A delegated session's rows take their conversation's key. Participants and moments do not,
    # so that they never name the agent of the conversation that delegated to theirs.
    is_keyed_by_conversation: bool = False
    # How long Salesforce keeps the event log files that it comes from.
    kept_days: int = 30

    @property
    def stored_as(self) -> str:
        return f"sf_{self.name}"

    @property
    def api_name(self) -> str:
        """In the usual spelling: that of the default data space."""
        return self.api_pattern.format(self.salesforce_name)

    @property
    def is_data_360(self) -> bool:
        return self.api_pattern != "{}"

    @property
    def is_snapshot(self) -> bool:
        return self.time_column == "observed_at"

    def api_column(self, column: Column) -> str:
        usual = column.spellings.split("|")[0]
        return re.sub("__dl[ml]$", "__c", self.api_pattern).format(usual)

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def mapped(self, name: str, fields: Mapping[str, str]) -> Table:
        """The same table, kept in another object whose fields have other names."""
        return replace(
            self,
            salesforce_name=name,
            columns=tuple(
                replace(column, spellings=fields.get(column.spellings, column.spellings))
                for column in self.columns
            ),
            signature=tuple(fields.get(spellings, spellings) for spellings in self.signature),
        )

    def blind_spots(self, headers: Sequence[str], origin: str) -> list[str]:
        """What the figures cannot show, because rows came with only these columns."""
        return [
            column.blind_spot(origin)
            for column in self.columns
            if column.needed_for and not spelled(column.spellings, headers)
        ]

    def lacks(self, headers: Sequence[str]) -> list[str]:
        """The parts of the signature that these headers do not have."""
        return [spellings for spellings in self.signature if not spelled(spellings, headers)]


ID = Column("id", "Id")
STATUS = Column("status", "Status", ranked_by="status_rank")
MODIFIED_AT = Column("modified_at", "SystemModstamp|LastModifiedDate", "time")
RECORD_ID = Column("id", "Id", "record_id")
ORG_ID = Column("org_id", "ExternalSourceId|InternalOrganizationId|OrgId|OrganizationId", "org_id")
