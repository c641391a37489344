"""What an audit is asked to look at, and what the store can say about it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, TypedDict
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from afaudit.database import Database, query
from afaudit.errors import BadSetting, NotFound, suggest
from afaudit.settings import Section, Settings
from afaudit.tables import SIMULATED_ORG_ID

# How late Salesforce may still deliver a conversation's rows.
SETTLING_TIME = timedelta(hours=72)


class OptionValues(TypedDict, total=False):
    """The keyword arguments of every call that runs an audit."""

    since: str | date | None
    until: str | date | None
    agent: str | None
    include_test: bool
    include_text: bool


def _moment(value: Any) -> datetime | None:
    if value is None or value == "" or isinstance(value, datetime):
        return value or None
    if isinstance(value, date):
        return datetime.combine(value, time())
    try:
        return datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError("write a date or ISO time, such as 2026-11-02T09:30") from None


class Options(Section):
    since: Annotated[datetime | None, BeforeValidator(_moment)] = None
    until: Annotated[datetime | None, BeforeValidator(_moment)] = None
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
    org_id: str | None
    oldest_at: datetime | None
    newest_at: datetime | None

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.timezone

    @property
    def is_simulated(self) -> bool:
        return self.org_id == SIMULATED_ORG_ID

    @property
    def provisional_since(self) -> datetime | None:
        """From when rows may still be missing, if the window reaches that far."""
        since = self.newest_at and self.newest_at - SETTLING_TIME
        return since if since and since < self.until else None


def resolve(database: Database, settings: Settings, options: Options) -> Scope:
    store = database.row(query("audits/store"))
    agents = {*store.pop("agents"), *settings.agents}
    if options.agent and options.agent not in agents:
        remedy = suggest(options.agent, agents)
        raise NotFound(f"The store has no agent named {options.agent!r}. {remedy}")
    since, until = (
        moment and moment.replace(tzinfo=moment.tzinfo or settings.timezone).astimezone(UTC)
        for moment in (options.since, options.until)
    )
    length = timedelta(days=settings.window_days)
    if until is None:
        newest = (store["newest_at"] or datetime.now(UTC)).astimezone(UTC)
        until = newest.replace(microsecond=0) + timedelta(seconds=1)
        if since and since >= until:
            until = since + length
    since = since or until - length
    if since >= until:
        raise BadSetting(
            f"The window is empty: since ({since.isoformat()}) must be before until "
            f"({until.isoformat()}), which is itself left out."
        )
    return Scope(since, until, options, settings, **store)
