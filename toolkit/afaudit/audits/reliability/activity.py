"""Each agent's traffic over its whole history: when it ran, fell silent, or lacks rows."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from afaudit.audits.core.coverage import Gap
from afaudit.audits.core.result import MOMENT
from afaudit.audits.core.scope import Scope
from afaudit.database import Row
from afaudit.stats.runs import runs
from afaudit.stats.silences import find_silences
from afaudit.stats.spans import Span

HOUR = timedelta(hours=1)
# An org with no session for this long, across busy hours, is down or was not exported.
HOLE_HOURS = 12
HOLE_CONVERSATIONS = 3
# Traces reach Data 360 later than other rows reach the org.
TRACE_DELAY = timedelta(hours=6)
# An agent that has been silent for this long is taken to be retired.
RETIRED_AFTER = timedelta(days=28)


class Traffic:
    """When each agent had sessions. It is built from five-minute counts of all of them."""

    def __init__(self, activity: pl.DataFrame, gaps: Iterable[Gap], scope: Scope) -> None:
        self.scope, self.activity = scope, activity
        self.unsynced: dict[Span, list[str]] = {}
        for gap in gaps:
            if gap.span and gap.kind == "unsynced":
                self.unsynced.setdefault(gap.span, []).append(gap.table)
        self.by_agent = {
            str(agent): steps
            for (agent,), steps in activity.group_by("agent", maintain_order=True)
            if scope.options.agent in (None, agent)
        }

    def lifetime(self, agent: str) -> Span | None:
        """From the agent's first session to its last."""
        steps = self.by_agent.get(agent)
        return None if steps is None else (steps["first_at"][0], steps["last_at"][-1])

    def series(self, steps: pl.DataFrame, every: timedelta) -> pl.DataFrame:
        """Counts at a fixed interval up to the newest session, with the quiet times as zeros."""
        totals = steps.group_by(pl.col("step_at").dt.truncate(every)).agg(
            pl.col("sessions", "judged", "failed").sum()
        )
        first, last = totals["step_at"].min(), self.activity["step_at"].max()
        grid = pl.select(step_at=pl.datetime_range(pl.lit(first), pl.lit(last), every))
        return grid.join(totals, on="step_at", how="left", maintain_order="left").fill_null(0)

    @cached_property
    def silences(self) -> pl.DataFrame:
        unread = [span for span, names in self.unsynced.items() if "AiAgentSession" in names]
        rows = [
            row
            for agent in self.by_agent
            for row in self._silences(agent)
            if not any(start < row["ended_at"] and row["started_at"] < end for start, end in unread)
        ]
        return self._in_window(
            rows,
            {
                "expected_conversations": pl.Int64(),
                "is_hole": pl.Boolean(),
                "is_ongoing": pl.Boolean(),
            },
        )

    @cached_property
    def holes(self) -> pl.DataFrame:
        """Spans of which the store cannot say whether the agent worked. No agent means all."""
        rows = [row for agent in self.by_agent for row in self._incomplete_spans(agent)]
        rows += [
            silence | {"reason": "no session from any agent"}
            for silence in self.silences.filter("is_hole").to_dicts()
        ]
        rows += [
            {"started_at": start, "ended_at": end, "reason": f"not synced: {', '.join(names)}"}
            for (start, end), names in self.unsynced.items()
        ]
        return self._in_window(rows, {"reason": pl.String()})

    def _silences(self, agent: str) -> Iterator[Row]:
        hours = (
            self.by_agent[agent]
            .filter(pl.col("sessions") > 0)
            .group_by(pl.col("step_at").dt.truncate(HOUR), maintain_order=True)
            .agg(pl.col("sessions").sum())
        )
        if hours.is_empty():
            return
        last = self.activity["step_at"].sort()[-1] + HOUR
        span = hours["step_at"][0], max(last, (self.scope.newest_row_at or last) - TRACE_DELAY)
        for silence in find_silences(hours["step_at"], hours["sessions"], span, self.scope.zone):
            others = self.activity["step_at"].is_between(
                silence.started_at, silence.ended_at, closed="left"
            )
            yield {
                "agent": agent,
                "started_at": silence.started_at,
                "ended_at": silence.ended_at,
                "expected_conversations": silence.expected,
                "is_hole": silence.length >= HOLE_HOURS * HOUR and not others.any(),
                "is_ongoing": silence.is_ongoing,
            }

    def absence(self, agent: str | None) -> str | None:
        """Why the agent, or any agent for None, cannot be said to have been there."""
        for row in (self.silences.filter(agent=agent) if agent else self.silences).to_dicts():
            if row["is_ongoing"] and row["started_at"] < self.scope.until - RETIRED_AFTER:
                continue
            if row["is_ongoing"] or row["ended_at"] >= self.scope.until:
                return f"{row['agent']} is silent at the window's end"
            if row["ended_at"] - max(row["started_at"], self.scope.since) >= 24 * HOUR:
                return f"{row['agent']} was silent for over a day"
        return None

    def _incomplete_spans(self, agent: str) -> Iterator[Row]:
        steps = self.by_agent[agent].filter(pl.col("judged") + pl.col("incomplete") > 0)
        for start, end in runs(np.asarray(steps["judged"] == 0)):
            if steps["incomplete"][start:end].sum() >= HOLE_CONVERSATIONS:
                yield {
                    "agent": agent,
                    "started_at": steps["first_at"][start],
                    "ended_at": steps["last_at"][end - 1],
                    "reason": "every conversation lacks rows",
                }

    def _in_window(self, rows: list[Row], columns: dict[str, pl.DataType]) -> pl.DataFrame:
        schema = pl.Schema(
            {"agent": pl.String(), "started_at": MOMENT, "ended_at": MOMENT, **columns}
        )
        return touching(pl.DataFrame(rows, schema=schema), self.scope)


def touching(spans: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    """The rows whose span touches the window, in time order. One with no end is still going."""
    return spans.filter(
        pl.col("started_at") < scope.until, (pl.col("ended_at") > scope.since).fill_null(True)
    ).sort("started_at", "agent", maintain_order=True)
