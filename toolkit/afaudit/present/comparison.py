"""A release decision that can show itself."""

from dataclasses import dataclass
from textwrap import fill
from zoneinfo import ZoneInfo

import polars as pl

from afaudit.audits.comparison.result import COLUMNS, Outcome
from afaudit.present.html import Fragment, render
from afaudit.present.plain import printable
from afaudit.present.tables import table_html, table_text
from afaudit.serialise import to_json

# Each decision's words, the verdict whose colour it takes, and its exit code.
DECISIONS = {
    "keep": ("✓ Keep", "pass", 0),
    "roll_back": ("✕ Roll back", "breach", 1),
    "wait": ("? Wait", "inconclusive", 3),
}
TITLES = {
    "measures": "Each measure",
    "new_errors": "Errors that are new",
    "incidents": "Incidents and shifts",
    "changed_tests": "Tests that changed",
}
MOST_ROWS = 20


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison(Outcome):
    zone: ZoneInfo
    is_simulated: bool = False

    def exit_code(self) -> int:
        return DECISIONS[self.decision][2]

    def to_json(self) -> str:
        names = ("agent", "old", "new", "decision", "reason", "more_conversations")
        return to_json(
            {name: getattr(self, name) for name in names}
            | {"simulated": self.is_simulated}
            | {name: getattr(self, name).to_dicts() for name in TITLES}
        )

    def _shown(self) -> dict[str, pl.DataFrame]:
        hidden = ["old_value", "new_value", "change_value"]
        if not self.incidents["is_left_out"].any():
            hidden += ["old_with_incidents", "new_with_incidents"]
        if self.measures["change"].is_null().all():
            hidden.append("change")
        tables = {name: getattr(self, name) for name in TITLES}
        tables["measures"] = self.measures.drop(hidden)
        return {TITLES[name]: table for name, table in tables.items() if not table.is_empty()}

    def _heading(self) -> str:
        simulated = " (simulated data)" if self.is_simulated else ""
        return f"{self.agent}: {self.new} against {self.old}{simulated}"

    def __repr__(self) -> str:
        tables = (
            table_text(title, table, self.zone, MOST_ROWS, COLUMNS)
            for title, table in self._shown().items()
        )
        decision = fill(f"Decision: {self.decision}. {self.reason}", 100)
        return printable("\n\n".join([self._heading(), *tables, decision]))

    def _repr_html_(self) -> str:
        words, verdict, _ = DECISIONS[self.decision]
        html = render(
            "comparison.html",
            words=words,
            verdict=verdict,
            reason=self.reason,
            heading=self._heading(),
            tables=[
                table_html(title, table, self.zone, MOST_ROWS, COLUMNS)
                for title, table in self._shown().items()
            ],
        )
        return Fragment(html, self.decision)._repr_html_()
