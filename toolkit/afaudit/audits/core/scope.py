"""What an audit is asked to look at, and what the store can say about it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from typing import Annotated, NamedTuple, TypedDict
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from afaudit.database import Database, query, quote
from afaudit.errors import BadSetting, NotFound, suggest
from afaudit.settings import Settings
from afaudit.settings.fields import Moment, Section, length_of, validate
from afaudit.store.coverage import SyncState, sync_states
from afaudit.tables import TABLES

# How late Salesforce may still deliver a conversation's rows.
SETTLING_TIME = timedelta(hours=72)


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
        datetime.fromisoformat(f"{months // 12}-{months % 12 + 1:02}-01")
        for months in (index, index + 1)
    )
    return since, until


class Options(Section):
    since: Moment = None
    until: Moment = None
    month: Annotated[str | None, BeforeValidator(_month)] = None
    agent: Annotated[str | None, BeforeValidator(lambda name: name or None)] = None
    include_test: bool = False
    include_text: bool = False


class Extent(NamedTuple):
    """A source's rows, with the span of their times that can be true."""

    rows: int
    first_at: datetime | None
    last_at: datetime | None
    impossible: int


@dataclass(frozen=True)
class Scope:
    """The window is half-open, in UTC."""

    since: datetime
    until: datetime
    options: Options
    settings: Settings
    now: datetime
    synced: Mapping[str, SyncState]
    path: str
    org_id: str | None
    org_name: str | None
    is_sandbox: bool | None
    is_simulated: bool
    # Of the traces.
    oldest_at: datetime | None
    newest_at: datetime | None
    # Each source that has rows.
    loaded: Mapping[str, Extent]
    # A scheduled run asks how things stand now, so old imports give it no verdict.
    is_scheduled: bool = False
    # How many conversations a row of a table names.
    most_examples: int = 3

    def apply(self, database: Database) -> None:
        """Have the queries that follow see this window, agent and traffic."""
        options = self.options.model_dump(include={"agent", "include_test"})
        options["most_examples"] = self.most_examples
        window = {"since": self.since, "until": self.until, "is_current": self.is_current}
        database.switch_to(self, lambda: database.run(query("audits/scope"), **options, **window))

    @property
    def fingerprint(self) -> str:
        """Equal for two scopes that were asked for alike, on one store with the same settings."""
        asked = self.options.model_dump(exclude={"month"}), self.settings.model_dump()
        return sha256(repr((self.path, asked, self.is_scheduled)).encode()).hexdigest()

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
    def has_traces(self) -> bool:
        return self.oldest_at is not None or "steps" in self.loaded

    @property
    def asked_since(self) -> datetime:
        """Where the window would begin, had the default one not shrunk to the data."""
        return (
            self.since if self.options.since else self.until - timedelta(self.settings.window_days)
        )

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


def resolve(
    database: Database,
    settings: Settings,
    values: Mapping[str, object],
    *,
    is_scheduled: bool = False,
) -> Scope:
    recent = length_of(values.get("since"))
    options = validate(
        Options, dict(values) | ({"since": None} if recent else {}), origin="Options"
    )
    if options.month:
        if options.since or options.until or recent:
            raise BadSetting("A month is a window of its own. Leave out --since and --until.")
        first, last = month_span(options.month)
        options = options.model_copy(update={"since": first, "until": last})
    store = database.row(query("audits/store"))
    store["org_name"] = settings.org_name or store["org_name"]
    agents = {*store.pop("agents"), *settings.agents}
    if options.agent and options.agent not in agents:
        remedy = suggest(options.agent, agents)
        raise NotFound(f"The store has no agent named {options.agent!r}. {remedy}")
    since, until = settings.in_utc(options.since), settings.in_utc(options.until)
    length = timedelta(days=settings.window_days)
    loaded = {source: Extent(*values) for source, *values in database.tuples(_extents())}
    if until is None:
        newest = (_newest(store["newest_at"], loaded) or store["now"]).astimezone(UTC)
        until = newest.replace(microsecond=0) + timedelta(seconds=1)
        if since and since >= until:
            until = since + length
    if recent:
        since = until - recent
        options = options.model_copy(update={"since": since})
    if since is None:
        first = min(filter(None, (extent.first_at for extent in loaded.values())), default=until)
        since = (
            first.astimezone(UTC).replace(microsecond=0)
            if until - length < first < until
            else until - length
        )
    if since >= until:
        raise BadSetting(
            f"The window is empty: since ({since.isoformat()}) must be before until "
            f"({until.isoformat()}), which is itself left out."
        )
    synced = {
        name: state
        for name, state in sync_states(database).items()
        if not settings.is_skipped(name)
    }
    return Scope(
        since,
        until,
        options,
        settings,
        synced=synced,
        loaded=loaded,
        is_scheduled=is_scheduled,
        **store,
    )


def _extents() -> str:
    return " union all ".join(
        query(
            "audits/extent",
            source=name,
            table=table.stored_as,
            time=quote(table.time_column),
            is_impossible="is_impossible_trace_time" if table.is_data_360 else "is_future",
        )
        for name, table in TABLES.items()
    )


def _newest(trace_at: datetime | None, loaded: Mapping[str, Extent]) -> datetime | None:
    """The end of the default window. A snapshot is dated by when it was taken, so it has no say."""
    times = (
        loaded[name].last_at
        for name, table in TABLES.items()
        if name in loaded and not (table.is_snapshot or table.is_trace or table.follows_traces)
    )
    return max(filter(None, (trace_at, *times)), default=None)
