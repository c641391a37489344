"""The causes behind the reliability audit's findings."""

from collections.abc import Mapping
from datetime import datetime, timedelta

import polars as pl

from afaudit.audits.core import Cause, Figure, about, symptom
from afaudit.audits.core.causes import DURING, ERRORS, burn_key, limit_key
from afaudit.audits.core.figures import WITHIN_NOISE
from afaudit.audits.reliability import measures
from afaudit.database import Row

type Tables = Mapping[str, pl.DataFrame]

# A miss that rests on failures this new may be the start of an incident, which would explain it.
FRESH_FOR = timedelta(hours=3)


def of_incident(row: Row) -> Cause:
    """The model fails for all agents at once, and an action for all that call it."""
    agent, action, reason = row["agent"], row["action"], row["reason"]
    where = action or f"several steps of {agent}"
    match row["cause"]:
        case "llm_unavailable":
            key, title = "model outage", f"The language model is unavailable: {reason}"
        case "platform_failure":
            key, title = "platform failure", "The platform fails with no step error"
        case "timeout" if not action:
            key, title = f"timeouts {agent}", f"{agent}'s replies time out: they come late or never"
        case "governor_limit":
            key = limit_key(action) if action else f"limits {agent} {reason}"
            title = f"{reason} in {action or f'several actions of {agent}'}"
        case "validation" if not action:
            key, title = f"malformed {agent}", f"The model's responses to {agent} are malformed"
        case _:
            key, title = f"failures {action or agent} {reason}", f"{reason} in {where}"
    return Cause(
        key,
        about(measures.CONVERSATION_SUCCESS, agent),
        title=title,
        topic=row["topic"],
        action=action,
        conversations=row["conversations"],
        started_at=row["started_at"],
        ended_at=row["ended_at"] if row["is_settled"] else None,
        last_at=row["last_failed_at"],
        shows_as=ERRORS,
        explains=(
            *(
                key,
                f"success {agent}",
                f"failures {agent} {reason}",
                f"failures {agent} {row['cause']}",
            ),
            *(DURING + reason, f"{DURING}trouble {agent}"),
        ),
        symptom_of=(f"skewed calls {row['step']}",) if row["cause"] == "data_skew" else (),
    )


def of_explained(row: Row) -> Cause:
    """An incident that is made of outages joins one of them."""
    tags = f"{DURING}{row['reason']}", f"failures {row['agent']} {row['reason']}"
    return Cause(last_at=row["last_failed_at"], symptom_of=(*tags, f"success {row['agent']}"))


def of_missed_target(figure: Figure, tables: Tables, until: datetime) -> Cause:
    """A target that would be met without the agent's outages is their symptom."""
    agent, key = figure.agent, f"{figure.name} {figure.agent} {figure.topic}"
    if figure.measure in (measures.MTBF_HOURS, measures.MTTR_MINUTES):
        return symptom(f"success {agent}")
    if figure.measure is measures.REPLY_LATENCY_P95_SECONDS:
        return Cause(
            key,
            about(figure.measure, agent),
            shows_as="latency",
            symptom_of=(f"shift {agent} latency", f"failures {agent} timeout"),
        )
    successes, judged = int(figure.numerator or 0), int(figure.denominator or 0)
    lost = int(_outages(tables).filter(agent=agent)["conversations"].sum())
    if lost and successes >= (figure.target or 0) * (judged - lost):
        return symptom(f"success {agent}")
    fresh = len(tables["failed"].filter(pl.col("started_at") > until - FRESH_FOR, agent=agent))
    is_fresh = successes >= (figure.target or 0) * (judged - fresh)
    return Cause(
        key,
        about(figure.measure, agent, figure.topic),
        topic=figure.topic,
        conversations=judged - successes - lost,
        shows_as=ERRORS,
        is_tentative=is_fresh or figure.note == WITHIN_NOISE,
        explains=(f"steady failures {agent}",),
        symptom_of=(f"release {agent}",),
    )


def of_burn(alerts: pl.DataFrame, tables: Tables) -> Cause:
    """A fast burn is a problem of its own only if no outage lies in the hours that it looked at."""
    agent = alerts["agent"][0]
    outages = _outages(tables).filter(agent=agent)
    for alert in reversed(alerts.filter(action="page").sort("started_at").to_dicts()):
        since = alert["started_at"] - timedelta(hours=alert["window_hours"])
        is_near = (pl.col("ended_at") >= since).fill_null(True)
        until = alert["ended_at"]
        if outages.filter(is_near, pl.col("started_at") <= until if until else True).is_empty():
            return Cause(
                burn_key(agent),
                about(measures.CONVERSATION_SUCCESS, agent),
                conversations=alert["failed"],
                started_at=since,
                ended_at=until,
                shows_as=ERRORS,
            )
    return symptom(f"success {agent}", f"steady failures {agent}")


def of_silence(row: Row) -> Cause:
    """It shares its key with a shift in traffic."""
    return Cause(
        f"shift {row['agent']} traffic",
        about(measures.CONVERSATION_SUCCESS, row["agent"]),
        title=f"{row['agent']} gets no sessions",
        conversations=row["expected_conversations"],
        started_at=row["started_at"],
        ended_at=None if row["is_ongoing"] else row["ended_at"],
        shows_as="traffic",
        explains=(f"{DURING}silence",),
    )


def _outages(tables: Tables) -> pl.DataFrame:
    columns = ("agent", "started_at", "ended_at", "conversations")
    # An outage's failures inside an incident are counted there.
    outside = pl.col("failed_turns") - pl.col("incidents").list.len()
    rest = (pl.col("conversations") * outside // pl.col("failed_turns")).cast(pl.Int64)
    apart = tables["outages"].with_columns(conversations=rest)
    return pl.concat(
        own.select(columns) for own in (tables["incidents"], tables["handoff_outages"], apart)
    )
