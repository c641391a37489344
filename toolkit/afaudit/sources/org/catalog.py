"""Chooses each source's reader, and says how to enable the source."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from afaudit.errors import OrgError, OrgHalt, Refused, Unavailable
from afaudit.settings import Settings
from afaudit.sources.org import core
from afaudit.sources.org.client import Client
from afaudit.sources.org.data360 import Data360, Data360Reader
from afaudit.sources.org.lean import LeanRequests, LeanSteps
from afaudit.sources.org.reader import Reader
from afaudit.sources.org.skew import SkewReader
from afaudit.tables import LOGS, Table, derived, platform, traces, trust
from afaudit.tables.declaration import MODIFIED_AT

_DATA_360 = (
    "Data 360 must be provisioned, and the user needs a Data 360 permission set with access to "
    "the data space."
)
_SETUP = "Give the user the View Setup and Configuration permission."
_EVENT_LOGS = "Give the user the View Event Log Files permission"
_REMEDIES = {
    "AiAgentMoment": f"Optional. Turn on Agentforce Optimization in Setup. {_DATA_360}",
    "AiAgentTag": f"Optional. Turn on Agentforce Optimization in Setup. {_DATA_360}",
    "AiAgent": (
        "In Setup, under Einstein Audit, Analytics, and Monitoring Setup, turn on Agentforce "
        "Session Tracing, which needs the Salesforce Standard Data Model package, 1.128 or later. "
        f"Nothing earlier is backfilled. {_DATA_360}"
    ),
    "GenAI": (
        "In Setup, under Einstein Audit, Analytics, and Monitoring Setup, turn on Audit and "
        f"Feedback. {_DATA_360}"
    ),
    "AiRetriever": f"In Setup, turn on Knowledge/RAG Quality Data and Metrics. {_DATA_360}",
    "AgentWork": "Enable Omni-Channel, and let the user read AgentWork and all its fields.",
    "MessagingSession": "Enable Messaging, and give the user View All on Messaging Sessions.",
    "ApexUnexpectedException": f"{_EVENT_LOGS}, and turn on event log file generation in Setup.",
    "ApexLog": "Optional. Give the user View All Data, and set a trace flag on the agent's user.",
    "ParentCount": f"{_SETUP} Counts cover only the records that the user can see.",
    "ApexExecution": f"This needs an Event Monitoring licence. {_EVENT_LOGS}.",
}


def remedy(table: Table) -> str:
    """Say how to make this source readable, or give it rows."""
    if table.name in {log.name for log in LOGS.values()}:
        return (
            f"Optional. Have your Apex write {table.salesforce_name}, or map your own object under "
            "[logs] in afaudit.toml, and give the user View All on it and its fields."
        )
    name = table.salesforce_name.lower()
    return next(
        (text for start, text in _REMEDIES.items() if name.startswith(start.lower())), _SETUP
    )


@dataclass(frozen=True)
class Identity:
    org_id: str | None
    name: str | None = None
    is_sandbox: bool | None = None


class Org:
    def __init__(self, client: Client, settings: Settings) -> None:
        self.client, self.settings = client, settings
        self.data_360 = Data360(client)

    def identify(self) -> Identity:
        """Ask the org who it is. From then on, only its own rows are read from Data 360."""
        identity = self._ask_identity()
        self.data_360.org_id = identity.org_id
        return identity

    def _ask_identity(self) -> Identity:
        statement = core.soql(["Id", "Name", "IsSandbox"], "Organization")
        try:
            with expecting_replies():
                (found,) = self.client.get("query", q=statement)["records"]
        except OrgError as error:
            org_id = self.client.org_id_in_token()
            if isinstance(error, OrgHalt) or not (org_id or isinstance(error, Refused)):
                raise
            return Identity(org_id)
        return Identity(found["Id"][:15], found.get("Name"), found.get("IsSandbox"))

    def reader(self, table: Table) -> Reader:
        if table.is_data_360:
            return self._lean(self.data_360.reader(table), self.data_360.reader)
        return self._core_reader(table, partial(core.describe, self.client, table.salesforce_name))

    def assumed_reader(self, table: Table, origin: str = "", fields: Sequence[str] = ()) -> Reader:
        """Make a reader offline, from the names last read or else the usual ones."""
        absent = [platform.NO_ID, platform.OBSERVED_AT]
        if table is platform.ASYNC_JOBS:
            absent.append(MODIFIED_AT)

        def usual(table: Table) -> list[str]:
            return [
                table.api_column(column)
                for column in table.columns
                if column not in absent and not column.is_computed
            ]

        if table.is_data_360:
            space, _, name = origin.rpartition("/")
            self.data_360.space = self.client.settings.data_space or space or "default"
            reader = Data360Reader(
                self.data_360, table, name or table.api_name, fields or usual(table)
            )
            return self._lean(
                reader,
                lambda other: Data360Reader(self.data_360, other, other.api_name, usual(other)),
            )
        return self._core_reader(
            table, lambda: fields if origin == table.salesforce_name else usual(table)
        )

    def _lean(self, reader: Data360Reader, reader_of: Callable[[Table], Data360Reader]) -> Reader:
        share = self.settings.sync.text_share
        if share < 1 and reader.table is traces.STEPS:
            return LeanSteps(reader, reader_of(traces.INTERACTIONS), self.settings)
        if share < 1 and reader.table is trust.GATEWAY_REQUESTS:
            return LeanRequests(reader, share)
        return reader

    def _core_reader(self, table: Table, describe: Callable[[], Sequence[str]]) -> Reader:
        if table is derived.PARENT_COUNTS:
            return SkewReader(self.client, self.settings.skew)
        if table is derived.LOG_LIMITS:
            return core.DebugLogReader(self.client, table)
        if table is platform.LIMITS:
            return core.LimitsReader(self.client, table)
        if table in (platform.APEX_EXCEPTIONS, platform.APEX_EXECUTIONS):
            return core.EventLogReader(self.client, table)
        fields = describe()
        if table.is_snapshot:
            return core.SnapshotReader(self.client, table, fields)
        # The name already says what the table is, so its most telling column may be absent.
        if lacking := [name for name in table.lacks(fields) if "|" not in name]:
            raise Unavailable(f"The user cannot see {', '.join(lacking)}.", "NO_COLUMN", fields)
        kind = core.JobReader if table is platform.ASYNC_JOBS else core.ObjectReader
        return kind(self.client, table, fields)


@contextmanager
def expecting_replies() -> Iterator[None]:
    """Fail only this source on an unexpected reply, since no live org has been tried."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise OrgError(
            f"The org's reply had an unexpected shape ({type(error).__name__}). Please report it, "
            "with the output of `afaudit doctor --json`.",
            f"UNEXPECTED_REPLY_{type(error).__name__}",
        ) from error
