"""Incidents, and the mean times between them and to recover from them."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import polars as pl

from afaudit.audits.reliability.activity import Traffic, touching
from afaudit.audits.reliability.success import Counts
from afaudit.audits.result import MOMENT, Indicator, Verdict
from afaudit.audits.scope import Scope
from afaudit.audits.verdicts import WITHIN_NOISE
from afaudit.database import Database, query
from afaudit.stats.incidents import find_incidents
from afaudit.stats.intervals import mean_time_interval
from afaudit.stats.spans import total_hours, without

SPANS = pl.Schema(
    {
        "agent": pl.String(),
        "started_at": MOMENT,
        "detected_at": MOMENT,
        "last_failed_at": MOMENT,
        "ended_at": MOMENT,
        "turns": pl.Int64(),
    }
)


def search(database: Database, scope: Scope) -> Callable[[], pl.DataFrame]:
    """Searches on a thread, so that the caller can query meanwhile. Call for the result."""
    sequence = database.frame(query("audits/reliability/turn_sequence"))
    pool = ThreadPoolExecutor(1)
    spans = pool.submit(_find_spans, sequence, scope)
    pool.shutdown(wait=False)
    return lambda: database.frame(
        query("audits/reliability/incidents"), spans=spans.result().to_dicts()
    )


def _find_spans(sequence: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    """Found in each agent's whole history, so that they do not depend on the window."""
    rows = []
    for (agent,), own in sequence.partition_by("agent", as_dict=True, include_key=False).items():
        turns = own.sort("place", nulls_last=True, multithreaded=False)
        at = turns["asked_at"]
        rows += [
            (
                agent,
                at[incident.started],
                at[incident.detected],
                at[incident.last_failed],
                None if incident.ended is None else at[incident.ended],
                incident.last_failed - incident.started + 1,
            )
            for incident in find_incidents(
                turns["is_failed"].to_numpy(), turns["conversation"].to_numpy()
            )
        ]
    return touching(pl.DataFrame(rows, schema=SPANS, orient="row"), scope)


def indicators(
    counts: Counts, incidents: pl.DataFrame, traffic: Traffic, scope: Scope
) -> Iterator[Indicator]:
    judged = {agent for agent, tally in counts.items() if tally["success"] + tally["failure"]}
    hours = {agent: operating_hours(agent, incidents, traffic, scope) for agent in sorted(judged)}
    # One that began before the window is listed in it, but counts where it began.
    begun = incidents.filter(pl.col("started_at") >= scope.since)
    failures = {agent: tally["failure"] for agent, tally in counts.items()}
    if not scope.options.agent:
        yield from mean_times(None, sum(hours.values()), begun, sum(failures.values()))
    for agent in counts:
        own, targets = begun.filter(agent=agent), scope.settings.targets(agent)
        mtbf, mttr, *others = mean_times(agent, hours.get(agent, 0), own, failures[agent])
        if target := targets.mtbf_target_hours:
            verdict = _mtbf_verdict(mtbf, target)
            is_noise = verdict == "breach" and (mtbf.high or 0) >= target
            mtbf = replace(
                mtbf, target=target, verdict=verdict, note=WITHIN_NOISE if is_noise else None
            )
        if target := targets.mttr_target_minutes:
            recovery = _mttr_verdict(mttr, target, own) if agent in judged else "no_data"
            mttr = replace(mttr, target=target, verdict=recovery)
        yield from (mtbf, mttr, *others)


def operating_hours(agent: str, incidents: pl.DataFrame, traffic: Traffic, scope: Scope) -> float:
    if (lifetime := traffic.lifetime(agent)) is None:
        return 0
    cuts: list[tuple[datetime, datetime]] = [
        (started_at, ended_at or scope.until)
        for spans in (incidents, traffic.holes)
        for started_at, ended_at in spans.filter((pl.col("agent") == agent).fill_null(True))[
            "started_at", "ended_at"
        ].iter_rows()
    ]
    return total_hours(
        without((max(lifetime[0], scope.since), min(lifetime[1], scope.until)), cuts)
    )


def mean_times(
    agent: str | None, hours: float, incidents: pl.DataFrame, failed_conversations: int
) -> Iterator[Indicator]:
    yield _time_between("mtbf_hours", agent, hours, len(incidents))
    ended = incidents.drop_nulls("ended_at")
    mttr = _mean_minutes("mttr_minutes", agent, ended, "detected_at", "ended_at")
    # The recovery lies somewhere between the last failure and the next success.
    earliest = _mean_minutes("mttr_minutes", agent, ended, "detected_at", "last_failed_at")
    yield replace(mttr, low=earliest.value, high=mttr.value)
    yield _mean_minutes("mttd_minutes", agent, incidents, "started_at", "detected_at")
    yield _time_between("hours_per_failed_conversation", agent, hours, failed_conversations)


def _time_between(name: str, agent: str | None, hours: float, events: int) -> Indicator:
    if not hours and not events:
        return Indicator(name, agent, None)
    low, high = mean_time_interval(hours, events)
    return Indicator(name, agent, hours / events if events else None, hours, events, low, high)


def _mean_minutes(
    name: str, agent: str | None, incidents: pl.DataFrame, start: str, end: str
) -> Indicator:
    minutes = float((incidents[end] - incidents[start]).dt.total_microseconds().sum()) / 60e6
    number = len(incidents)
    return Indicator(name, agent, minutes / number if number else None, minutes, number)


def _mtbf_verdict(mtbf: Indicator, target: float) -> Verdict:
    if mtbf.value is not None:
        return "pass" if mtbf.value >= target else "breach"
    if mtbf.low is None:
        return "no_data"
    return "pass" if mtbf.low >= target else "inconclusive"


def _mttr_verdict(mttr: Indicator, target: float, incidents: pl.DataFrame) -> Verdict | None:
    """With no incident there was nothing to recover from. An open one counts as far as it got."""
    if incidents.is_empty():
        return None
    so_far = incidents.with_columns(pl.coalesce("ended_at", "last_failed_at"))
    at_least = _mean_minutes(mttr.name, mttr.agent, so_far, "detected_at", "ended_at").value
    if max(at_least or 0, mttr.value or 0) > target:
        return "breach"
    return "pass" if mttr.denominator == len(incidents) else "inconclusive"
