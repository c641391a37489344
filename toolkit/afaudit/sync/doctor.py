"""`afaudit doctor`: what each source looks like from here, and what would fix it."""

import platform
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from afaudit.errors import OrgError, Unavailable
from afaudit.settings import Settings
from afaudit.sources.org.catalog import Identity, Org, expecting_replies, remedy
from afaudit.sources.org.client import Client
from afaudit.sources.org.login import find_login
from afaudit.sync.run import required, sources
from afaudit.tables import Table

# Rows are often hours late, and daily event logs more than a day.
STALE_AFTER = timedelta(hours=72)


@dataclass(frozen=True)
class Checkup:
    source: str
    status: Literal["ok", "empty", "stale", "unavailable", "failed"]
    is_required: bool
    api_name: str | None = None
    rows: int | None = None
    newest_at: datetime | None = None
    columns: list[str] = field(default_factory=list)
    error_code: str | None = None
    # In the org's words, so it is kept out of the bundle.
    error: str | None = None
    remedy: str | None = None


@dataclass(frozen=True)
class Diagnosis:
    login: str
    identity: Identity
    api_version: str
    api_usage: tuple[int, int] | None
    sources: list[Checkup]

    @property
    def is_ready(self) -> bool:
        """Whether a sync would succeed."""
        return not any(
            source.status == "failed" or (source.status == "unavailable" and source.is_required)
            for source in self.sources
        )

    def bundle(self) -> dict[str, Any]:
        """Schemas and counts for a bug report: no row's values, and nothing that names the org."""
        return {
            "versions": {name: version(name) for name in ("afaudit", "duckdb", "polars")}
            | {"python": platform.python_version(), "api": self.api_version},
            "login": self.login,
            "is_sandbox": self.identity.is_sandbox,
            "api_usage": self.api_usage,
            "sources": [
                {key: value for key, value in asdict(source).items() if key != "error"}
                for source in self.sources
            ],
        }


def diagnose(path: Path, settings: Settings, alias: str | None) -> Diagnosis:
    needed = required(path, settings)
    with closing(Client(find_login(alias), settings.sync)) as client:
        org = Org(client, settings)
        identity = org.identify()
        with ThreadPoolExecutor(settings.sync.concurrency) as pool:
            found = list(
                pool.map(lambda table: _check(org, table, table.name in needed), sources(settings))
            )
    return Diagnosis(client.login.method, identity, settings.sync.api_version, client.usage, found)


def _check(org: Org, table: Table, is_required: bool) -> Checkup:
    name, columns = table.salesforce_name, []
    try:
        with expecting_replies():
            reader = org.reader(table)
            columns = reader.available
            census = reader.census()
    except Unavailable as error:
        return Checkup(
            name,
            "unavailable",
            is_required,
            columns=error.columns,
            error_code=error.code,
            error=str(error),
            remedy=remedy(table),
        )
    except OrgError as error:
        return Checkup(
            name, "failed", is_required, columns=columns, error_code=error.code, error=str(error)
        )
    status: Literal["ok", "empty", "stale"] = "ok"
    advice = " ".join(table.blind_spots(reader.fields, reader.name))
    if reader.cursor and not census.rows:
        status, advice = "empty", f"If there should be rows: {remedy(table)}"
    elif census.newest_at and datetime.now(UTC) - census.newest_at > STALE_AFTER:
        status, advice = "stale", f"If there should be newer rows: {remedy(table)}"
    return Checkup(
        name,
        status,
        is_required,
        reader.name,
        census.rows,
        census.newest_at,
        reader.available,
        remedy=advice or None,
    )
