"""The audits. Each is a plain function from a store and a scope to a frozen result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from afaudit.audits import capacity, events, grounding, reliability, resilience, skew, trust
from afaudit.audits.result import AuditResult, Verdict, worst
from afaudit.audits.scope import Scope
from afaudit.database import Database
from afaudit.errors import NotFound, suggest


class Audit(Protocol):
    def audit(self, database: Database, scope: Scope) -> AuditResult: ...

    def is_loaded(self, database: Database, scope: Scope) -> bool: ...


AUDITS: dict[str, Audit] = {
    "reliability": reliability,
    "grounding": grounding,
    "trust": trust.AUDIT,
    "skew": skew.AUDIT,
    "capacity": capacity.AUDIT,
    "events": events.AUDIT,
    "resilience": resilience.AUDIT,
}


class Selection:
    """The audits of one run, and how their verdicts add up."""

    def __init__(self, names: Sequence[str], database: Database, scope: Scope) -> None:
        for name in names:
            if name not in AUDITS:
                raise NotFound(f"There is no audit named {name!r}. {suggest(name, AUDITS)}")
        self.names = [name for name in AUDITS if name in names or not names]
        self.asked_for = [name for name in self.names if names or scope.settings.names(name)]
        # One whose source was never loaded, and that nobody asked for, is left out of the sum.
        self.monitored = [
            name
            for name in self.names
            if name in self.asked_for or AUDITS[name].is_loaded(database, scope)
        ]

    def run(
        self, database: Database, scope: Scope, *, only_unmonitored: bool = False
    ) -> list[AuditResult]:
        # One that is not monitored has only to say what it lacks, which an empty window does fast.
        nothing = replace(scope, since=scope.until)
        return [
            AUDITS[name].audit(database, scope)
            if name in self.monitored
            else replace(AUDITS[name].audit(database, nothing), is_monitored=False)
            for name in self.names
            if not (only_unmonitored and name in self.monitored)
        ]

    def verdict(self, verdicts: Mapping[str, Verdict]) -> Verdict:
        return worst(verdicts[name] for name in self.monitored)

    def exit_code(self, verdicts: Mapping[str, Verdict], *, strict: bool) -> int:
        found = {verdicts[name] for name in self.monitored}
        if "breach" in found:
            return 1
        is_lacking = found <= {"no_data"} or any(
            verdicts[name] == "no_data" for name in self.asked_for
        )
        return 3 if is_lacking or (strict and found != {"pass"}) else 0
