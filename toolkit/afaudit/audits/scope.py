"""What an audit is asked to look at, and what the store can say about it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, TypedDict
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from afaudit.database import Database, query, quote
from afaudit.errors import BadSetting, NotFound, suggest
from afaudit.settings import Settings
from afaudit.settings.fields import Moment, Section, validate
from afaudit.store.coverage import SyncState, sync_states
from afaudit.tables import TABLES

# How late Salesforce may still deliver a conversation's rows.
SETTLING_TIME = timedelta(hours=72)
# The models say when these begin and end. Tags are written long after the sessions they score.
TRACES = (
    *("sessions", "participants", "interactions", "messages", "steps", "moments"),
    *("agent_work", "messaging_sessions", "tag_associations", "tags", "tag_definitions"),
)


class OptionValues(TypedDict, total=False):
    """The keyword arguments of every call that runs an audit."""

    since: str | date | None
    until: str | date | None
    month: str | None
    agent: str | None
    include_test: bool
    include_text: bool


def _month(text: object) -> object:
    if text is not None and not re.fullmatch(r"[2-8]\d{3}-(0[1-9]|1[0-2])", str(text)):
        raise ValueError("write a month as 2026-11")
    return text


def month_span(month: str, later: int = 0) -> tuple[datetime, datetime]:
    """The clock times at which that month, or one so many later, begins and ends."""
    index = int(month[:4]) * 12 + int(month[5:]) - 1 + later
    since, until = (
        datetime.fromisoformat(f"{one // 12}-{one % 12 + 1:02}-01") for one in (index, index + 1)
    )
    return since, until


class Options(Section):
    since: Moment = None
    until: Moment = None
    month: Annotated[str | None, BeforeValidator(_month)] = None
    agent: Annotated[str | None, BeforeValidator(lambda name: name or None)] = None
    include_test: bool = False
    include_text: bool = False


@dataclass(frozen=True)
class Scope:
    """The window is half-open, in UTC."""

    since: datetime
    until: datetime
    options: Options
    settings: Settings
    now: datetime
    synced: Mapping[str, SyncState]
    org_id: str | None
    org_name: str | None
    is_sandbox: bool | None
    oldest_at: datetime | None
    newest_at: datetime | None
    has_traces: bool
    has_messages: bool
    # Sources, and objects that were counted, whose newest export lacks rows.
    cut_short: Sequence[str]
    # The time of the newest row of each source that has rows, other than the traces.
    loaded: Mapping[str, datetime | None]

    def apply(self, database: Database) -> None:
        database.run(
            query("audits/scope"),
            since=self.since,
            until=self.until,
            agent=self.options.agent,
            include_test=self.options.include_test,
            is_current=self.is_current,
        )

    def window_options(self) -> OptionValues:
        agent, include_test = self.options.agent, self.options.include_test
        return {
            "since": self.since,
            "until": self.until,
            "agent": agent,
            "include_test": include_test,
        }

    def moved(self, since: datetime, until: datetime, **options: object) -> Scope:
        """The same scope over another window."""
        changed = self.options.model_copy(update={"since": since, "until": until, **options})
        since, until = (self.settings.in_utc(moment) or moment for moment in (since, until))
        return replace(self, since=since, until=until, options=changed)

    @property
    def is_current(self) -> bool:
        """With no end given, what was observed after the newest data counts too."""
        return self.options.until is None and self.since < self.until

    @property
    def newest_row_at(self) -> datetime | None:
        return _newest(self.newest_at, self.loaded)

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.timezone

    @property
    def is_simulated(self) -> bool:
        return self.org_id == "00DSIMULATED000"

    @property
    def synced_at(self) -> datetime | None:
        """When the traces were last synced, unless an import is newer."""
        state = self.synced.get("sessions")
        return state.last_good_at if state and not state.is_imported_since else None

    @property
    def provisional_since(self) -> datetime | None:
        """From when rows may still be missing, if the window reaches that far."""
        since = self.newest_at and self.newest_at - SETTLING_TIME
        return since if since and since < self.until else None


def resolve(database: Database, settings: Settings, values: Mapping[str, object]) -> Scope:
    options = validate(Options, dict(values), origin="Options")
    if options.month:
        if options.since or options.until:
            raise BadSetting("A month is a window of its own. Leave out --since and --until.")
        first, last = month_span(options.month)
        options = options.model_copy(update={"since": first, "until": last})
    store = database.row(query("audits/store"))
    agents = {*store.pop("agents"), *settings.agents}
    if options.agent and options.agent not in agents:
        remedy = suggest(options.agent, agents)
        raise NotFound(f"The store has no agent named {options.agent!r}. {remedy}")
    since, until = settings.in_utc(options.since), settings.in_utc(options.until)
    now, length = datetime.now(UTC), timedelta(days=settings.window_days)
    loaded = dict(database.tuples(_extents()))
    if until is None:
        newest = (_newest(store["newest_at"], loaded) or now).astimezone(UTC)
        until = newest.replace(microsecond=0) + timedelta(seconds=1)
        if since and since >= until:
            until = since + length
    since = since or until - length
    if since >= until:
        raise BadSetting(
            f"The window is empty: since ({since.isoformat()}) must be before until "
            f"({until.isoformat()}), which is itself left out."
        )
    synced = {
        name: one for name, one in sync_states(database).items() if not settings.is_skipped(name)
    }
    return Scope(since, until, options, settings, now, synced, loaded=loaded, **store)


def _extents() -> str:
    return " union all ".join(
        query("audits/extent", source=name, table=table.stored_as, time=quote(table.time_column))
        for name, table in TABLES.items()
        if name not in TRACES
    )


def _newest(trace_at: datetime | None, loaded: Mapping[str, datetime | None]) -> datetime | None:
    """A snapshot is dated by when it was taken, so it does not move the default window."""
    times = (at for name, at in loaded.items() if not TABLES[name].is_snapshot)
    return max(filter(None, (trace_at, *times)), default=None)
