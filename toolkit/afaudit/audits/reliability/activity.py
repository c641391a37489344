"""Each agent's traffic over its whole history: when it ran, fell silent, or lacks rows."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from afaudit.audits.result import MOMENT
from afaudit.audits.scope import Scope
from afaudit.database import Row
from afaudit.stats.runs import runs
from afaudit.stats.silences import find_silences
from afaudit.stats.spans import Span

HOUR = timedelta(hours=1)
# An org with no session for this long, across busy hours, is down or was not exported.
HOLE_HOURS = 12
HOLE_CONVERSATIONS = 3


class Traffic:
    """Built from five-minute counts of every agent's sessions, whatever agent was asked for."""

    def __init__(
        self, activity: pl.DataFrame, unsynced: dict[Span, list[str]], scope: Scope
    ) -> None:
        self.scope, self.unsynced = scope, unsynced
        self.activity = activity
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
            rows, {"expected_conversations": pl.Int64(), "is_hole": pl.Boolean()}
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
        hours = self.series(self.by_agent[agent], HOUR)
        local = hours["step_at"].dt.convert_time_zone(self.scope.zone.key)
        org_days = self.activity["step_at"].dt.convert_time_zone(self.scope.zone.key).dt.date()
        is_typical = local.dt.date().is_in(org_days.unique().implode()) & (
            hours["step_at"] <= self.by_agent[agent]["step_at"][-1]
        )
        # Under three weeks, a weekday has too few peers of its own.
        weekday = local.dt.weekday().cast(pl.Int32)
        day = weekday if is_typical.sum() >= 21 * 24 else (weekday > 5).cast(pl.Int32)
        slots = (day * 24 + local.dt.hour()).to_numpy()
        for silence in find_silences(hours["sessions"].to_numpy(), slots, is_typical.to_numpy()):
            started_at: datetime = hours["step_at"][silence.start]
            ended_at = started_at + (silence.end - silence.start) * HOUR
            others = self.activity["step_at"].is_between(started_at, ended_at, closed="left")
            yield {
                "agent": agent,
                "started_at": started_at,
                "ended_at": ended_at,
                "expected_conversations": silence.expected,
                "is_hole": silence.empty_hours >= HOLE_HOURS and not others.any(),
            }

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
