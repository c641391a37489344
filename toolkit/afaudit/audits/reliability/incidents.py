"""Incidents, and the mean times between them and to recover from them."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import polars as pl

from afaudit.audits.core import Figure, Inquiry, Measure
from afaudit.audits.core.figures import WITHIN_NOISE
from afaudit.audits.core.result import MOMENT
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability import measures
from afaudit.audits.reliability.activity import Traffic, touching
from afaudit.audits.reliability.success import Counts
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
        "is_settled": pl.Boolean(),
    }
)


def search(inquiry: Inquiry) -> Callable[[], pl.DataFrame]:
    """Searches on a thread, so that the caller can query meanwhile. Call for the window's."""
    spans = whole_history(inquiry)
    return lambda: inquiry.frame(
        "incidents", spans=touching(spans.result(), inquiry.scope).to_dicts()
    )


def whole_history(inquiry: Inquiry) -> Future[pl.DataFrame]:
    """The spans of all incidents, in or out of the window."""

    def start() -> Future[pl.DataFrame]:
        pool = ThreadPoolExecutor(1)
        spans = pool.submit(find_spans, turn_sequence(inquiry))
        pool.shutdown(wait=False)
        return spans

    inquiry.scope.apply(inquiry.database)
    return inquiry.database.once(whole_history, start)


def turn_sequence(inquiry: Inquiry) -> pl.DataFrame:
    return inquiry.database.once(turn_sequence, lambda: inquiry.frame("turn_sequence"))


def find_spans(sequence: pl.DataFrame) -> pl.DataFrame:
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
                incident.is_settled,
            )
            for incident in find_incidents(
                turns["is_failed"].to_numpy(), turns["conversation"].to_numpy()
            )
        ]
    return pl.DataFrame(rows, schema=SPANS, orient="row").sort("started_at", "agent")


def figures(
    counts: Counts, incidents: pl.DataFrame, traffic: Traffic, scope: Scope
) -> Iterator[Figure]:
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
            mtbf = _mtbf_against(mtbf, target)
        if target := targets.mttr_target_minutes:
            mttr = _mttr_against(mttr, target, own) if agent in judged else mttr.against(target)
        yield from (mtbf, mttr, *others)


def operating_hours(agent: str, incidents: pl.DataFrame, traffic: Traffic, scope: Scope) -> float:
    if (lifetime := traffic.lifetime(agent)) is None:
        return 0
    cuts: list[tuple[datetime, datetime]] = [
        (started_at, ended_at or scope.until)
        for spans in (incidents, traffic.holes, traffic.silences)
        for started_at, ended_at in spans.filter((pl.col("agent") == agent).fill_null(True))[
            "started_at", "ended_at"
        ].iter_rows()
    ]
    return total_hours(
        without((max(lifetime[0], scope.since), min(lifetime[1], scope.until)), cuts)
    )


def mean_times(
    agent: str | None, hours: float, incidents: pl.DataFrame, failed_conversations: int
) -> Iterator[Figure]:
    yield _time_between(measures.MTBF_HOURS, agent, hours, len(incidents))
    ended = incidents.drop_nulls("ended_at")
    mttr = _mean_minutes(measures.MTTR_MINUTES, agent, ended, "detected_at", "ended_at")
    # The recovery lies somewhere between the last failure and the next success.
    earliest = _mean_minutes(measures.MTTR_MINUTES, agent, ended, "detected_at", "last_failed_at")
    yield replace(mttr, low=earliest.value, high=mttr.value)
    yield _mean_minutes(measures.MTTD_MINUTES, agent, incidents, "started_at", "detected_at")
    yield _time_between(measures.HOURS_PER_FAILED_CONVERSATION, agent, hours, failed_conversations)


def _time_between(measure: Measure, agent: str | None, hours: float, events: int) -> Figure:
    if not hours and not events:
        return measure.of(None, agent=agent)
    interval = mean_time_interval(hours, events)
    return measure.of(hours / events if events else None, hours, events, *interval, agent=agent)


def _mean_minutes(
    measure: Measure, agent: str | None, incidents: pl.DataFrame, start: str, end: str
) -> Figure:
    minutes = float((incidents[end] - incidents[start]).dt.total_microseconds().sum()) / 60e6
    number = len(incidents)
    return measure.of(minutes / number if number else None, minutes, number, agent=agent)


def _mtbf_against(mtbf: Figure, target: float) -> Figure:
    """With no incident, the target is met once the interval's lower end reaches it."""
    mtbf = mtbf.against(target)
    if mtbf.value is None and mtbf.low is not None:
        return mtbf.settled(True).doubted("it has not run long enough to tell", mtbf.low < target)
    return (
        replace(mtbf, note=WITHIN_NOISE) if mtbf.is_missed and (mtbf.high or 0) >= target else mtbf
    )


def _mttr_against(mttr: Figure, target: float, incidents: pl.DataFrame) -> Figure:
    """With no incident there was nothing to recover from. An open one counts as far as it got."""
    mttr = replace(mttr, target=target)
    if incidents.is_empty():
        return mttr
    so_far = incidents.with_columns(pl.coalesce("ended_at", "last_failed_at"))
    at_least = _mean_minutes(mttr.measure, mttr.agent, so_far, "detected_at", "ended_at").value
    mttr = mttr.settled(max(at_least or 0, mttr.value or 0) <= target)
    return mttr.doubted("an incident is still open", mttr.denominator != len(incidents))
