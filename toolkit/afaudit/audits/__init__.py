"""The audits. Each is declared in its own folder, and listed here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module

from afaudit.audits.core import Audit
from afaudit.audits.core.result import AuditResult, Verdict, worst
from afaudit.audits.core.scope import Scope
from afaudit.database import Database
from afaudit.errors import NotFound, suggest
from afaudit.progress import step

NAMES = (
    *("reliability", "behaviour", "grounding", "trust"),
    *("skew", "capacity", "events", "resilience"),
)
AUDITS: dict[str, Audit] = {name: import_module(f"{__name__}.{name}").AUDIT for name in NAMES}


class Selection:
    """The audits of one run, and how their verdicts add up."""

    def __init__(self, names: Sequence[str], database: Database, scope: Scope) -> None:
        for name in names:
            if name not in AUDITS:
                raise NotFound(f"There is no audit named {name!r}. {suggest(name, AUDITS)}")
        self.names = [name for name in AUDITS if name in names or not names]
        # For these, having no data is a failure.
        self.required = [
            name
            for name in self.names
            if names or scope.settings.names(name) or (name == "reliability" and scope.has_traces)
        ]
        # An audit whose source was never loaded, and that nobody asked for, is left out of the sum.
        self.monitored = [
            name
            for name in self.names
            if name in self.required or AUDITS[name].is_loaded(database, scope)
        ]

    def run_monitored(self, database: Database, scope: Scope) -> dict[str, AuditResult]:
        results = {}
        for name in self.monitored:
            with step(f"Auditing {name}"):
                results[name] = AUDITS[name].run(database, scope)
        return results

    def run_unmonitored(self, database: Database, scope: Scope) -> dict[str, AuditResult]:
        """These have only to say what they lack, which an empty window does fast."""
        nothing = replace(scope, since=scope.until)
        return {
            name: replace(AUDITS[name].run(database, nothing), scope=scope, is_monitored=False)
            for name in self.names
            if name not in self.monitored
        }

    def verdict(self, results: Mapping[str, AuditResult]) -> Verdict:
        return worst(results[name].verdict for name in self.monitored)

    def exit_code(self, results: Mapping[str, AuditResult], *, strict: bool) -> int:
        found = {results[name].verdict for name in self.monitored}
        if "breach" in found:
            return 1
        is_lacking = found <= {"no_data"} or any(
            results[name].verdict == "no_data" for name in self.required
        )
        lacks_traces = "reliability" in self.names and "reliability" not in self.monitored
        return 3 if is_lacking or (strict and (lacks_traces or found != {"pass"})) else 0
