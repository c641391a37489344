"""The audits. Each is a plain function from a store and a scope to a frozen result."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from afaudit.audits import reliability
from afaudit.audits.result import AuditResult
from afaudit.audits.scope import Scope
from afaudit.database import Database
from afaudit.errors import NotFound, suggest

AUDITS: dict[str, Callable[[Database, Scope], AuditResult]] = {
    "reliability": reliability.audit,
}


def choose(names: Sequence[str]) -> list[str]:
    """The named audits, or all of them."""
    for name in names:
        if name not in AUDITS:
            raise NotFound(f"There is no audit named {name!r}. {suggest(name, AUDITS)}")
    return [name for name in AUDITS if name in names or not names]


def run_audits(database: Database, scope: Scope, names: Sequence[str]) -> list[AuditResult]:
    """An audit that is asked for by name or in the settings counts even when it has no data."""
    results = [AUDITS[name](database, scope) for name in choose(names)]
    return [
        replace(result, is_monitored=True) if names or scope.settings.names(result.name) else result
        for result in results
    ]
