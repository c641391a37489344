"""`afaudit.toml`: targets and thresholds, with overrides per agent and per topic."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, create_model, field_validator, model_validator

from afaudit.errors import BadSetting
from afaudit.settings.fields import ApiName, Positive, Section, require_known, validate
from afaudit.settings.on_call import Alerts, Owner
from afaudit.settings.targets import AgentTargets, Declared, Events, Grounding, Skew, Targets
from afaudit.tables import LOGS, TABLES, Table

type Sections = Mapping[str, type[Section]]


class Sync(Section):
    data_space: Annotated[str, Field(min_length=1)] | None = None
    skip: tuple[str, ...] = ()
    # Tables that no audit reads, and that are therefore synced only on request.
    also: tuple[str, ...] = ()
    # Below 1, a sync is lean: prompts and payloads come for only this share of the sessions.
    text_share: Annotated[float, Field(ge=0.0001, le=1, strict=True)] = 1
    trailing_hours: Annotated[float, Field(gt=0, le=24 * 366, strict=True)] = 72
    stale_after_hours: Positive = 26
    api_reserve: Annotated[float, Field(ge=0, lt=1, strict=True)] = 0.2
    api_version: Annotated[str, Field(pattern=r"^\d\d\.0$")] = "66.0"
    # Developer and trial orgs allow five long-running requests at once.
    concurrency: Annotated[int, Field(ge=1, le=20, strict=True)] = 5
    timeout_seconds: Positive = 160
    retry_seconds: Positive = 0.25

    @property
    def stale_after(self) -> timedelta:
        return timedelta(hours=self.stale_after_hours)

    @field_validator("skip")
    @classmethod
    def _known_sources(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        require_known(names, [table.salesforce_name for table in TABLES.values()])
        return names

    @field_validator("also")
    @classmethod
    def _optional_sources(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        optional = [table for table in TABLES.values() if table.synced == "on_request"]
        require_known(names, [table.salesforce_name for table in optional])
        return names


class Log(Section):
    object: ApiName
    fields: dict[str, ApiName] = {}


class Settings(Section):
    org_name: Annotated[str, Field(min_length=1)] | None = None
    timezone: ZoneInfo = ZoneInfo("UTC")
    window_days: Annotated[int, Field(ge=1, le=3660, strict=True)] = 28
    lock_wait_seconds: Positive = 30
    reliability: Targets = Targets()
    grounding: Grounding = Grounding()
    skew: Skew = Skew()
    events: Events = Events()
    agents: dict[str, AgentTargets] = {}
    declared: tuple[Declared, ...] = ()
    webhook: Literal["slack", "teams"] = "slack"
    owners: dict[str, Owner] = {}
    alerts: Alerts = Alerts()
    sync: Sync = Sync()
    logs: dict[str, Log] = {}

    @field_validator("logs")
    @classmethod
    def _known_logs(cls, logs: dict[str, Log]) -> dict[str, Log]:
        require_known(logs, LOGS)
        for name, log in logs.items():
            require_known(log.fields, [column.spellings for column in LOGS[name].columns])
        return logs

    @model_validator(mode="after")
    def _known_owners(self) -> Self:
        require_known((name for route in self.alerts.routes for name in route.owners), self.owners)
        return self

    def owner(self, agent: str | None, topic: str | None, action: str | None) -> str | None:
        """The action's owner comes first, then the topic's, then the agent's."""
        # An Apex entry point is owned with its class.
        actions = {action, action and action.partition(".")[0]}
        for names, field in ((actions, "actions"), ({topic}, "topics"), ({agent}, "agents")):
            for name, owner in self.owners.items():
                if names & set(getattr(owner, field)):
                    return name
        return next((name for name, owner in self.owners.items() if owner.is_default), None)

    def tables(self) -> dict[str, Table]:
        """Every table, with the customer's logs under the names that this org uses."""
        mapped = [LOGS[name].mapped(log.object, log.fields) for name, log in self.logs.items()]
        return TABLES | {table.name: table for table in mapped}

    def in_utc(self, moment: datetime | None) -> datetime | None:
        """A time that names no zone is in the configured one."""
        return moment and moment.replace(tzinfo=moment.tzinfo or self.timezone).astimezone(UTC)

    def span(self, key: str, *ends: datetime | None) -> tuple[datetime, datetime]:
        since, until = map(self.in_utc, ends)
        if not since or not until or since >= until:
            raise BadSetting(f"{key}: each window's since must be before its until.")
        return since, until

    def is_skipped(self, source: str) -> bool:
        table = TABLES[source]
        is_wanted = table.synced == "always" or table.salesforce_name in self.sync.also
        return not is_wanted or table.salesforce_name in self.sync.skip

    def targets(self, agent: str | None, topic: str | None = None) -> Targets:
        """The org's targets, overridden by what is written for the agent, then for its topic."""
        overrides: dict[str, Any] = {}
        if own := self.agents.get(agent or ""):
            overrides = own.model_dump(exclude_unset=True, include=set(Targets.model_fields))
            if topic in own.topics:
                overrides |= own.topics[topic].model_dump(exclude_unset=True)
        return self.reliability.model_copy(update=overrides)

    def grounding_target(self, agent: str | None) -> float:
        own = self.agents.get(agent or "")
        return (own and own.grounding_target) or self.grounding.accuracy_target

    def section[Kind: Section](self, name: str, kind: type[Kind]) -> Kind:
        """An audit's section, or its defaults if the file has none."""
        return getattr(self, name, None) or kind()

    def effective(self, sections: Sections) -> dict[str, Any]:
        """Every setting in force, by dotted key: the defaults, and what is written for an agent."""
        values = self.model_dump(
            mode="json",
            exclude={"agents", "sync", "logs", "webhook", "owners", "alerts"},
            exclude_none=True,
        )
        for name, kind in sections.items():
            values[name] = self.section(name, kind).model_dump(mode="json", exclude_none=True)
        return dict(_flat(values | self.model_dump(include={"agents"}, exclude_unset=True)))

    def names(self, audit: str) -> bool:
        """Whether the file asks for this audit, so that missing data is a failure."""
        return audit in self.model_fields_set or (audit == "reliability" and bool(self.agents))


def _flat(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def read_settings(path: Path | None, sections: Callable[[], Sections]) -> Settings:
    """The file's settings, or the defaults. `sections` gives the audits' own sections."""
    if path is None:
        return Settings()
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BadSetting(
            f"Cannot read the settings file {path}: {error.strerror}. `afaudit init` writes one."
        ) from None
    except ValueError as error:
        raise BadSetting(f"{path} is not valid TOML in UTF-8: {error}.") from None
    model = Settings
    if values.keys() - Settings.model_fields.keys():
        fields: dict[str, Any] = {name: (kind, kind()) for name, kind in sections().items()}
        model = create_model("Settings", __base__=Settings, **fields)
    return validate(model, values, origin=str(path))
