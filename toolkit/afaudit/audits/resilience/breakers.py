"""What the circuit breakers did, and what other settings would have done."""

import polars as pl

from afaudit.audits import reliability
from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about, symptom
from afaudit.audits.core.result import examples, worst_few
from afaudit.audits.reliability import incidents
from afaudit.audits.resilience import measures
from afaudit.audits.resilience.settings import Resilience
from afaudit.stats.breakers import CANDIDATES
from afaudit.words import count, when

# A refused call is a customer turned away for nothing, and an avoided failure only a wait saved.
COST_OF_A_REFUSAL = 3
LEAST_GAIN = 5
REPLAY = {"agent": pl.String, "setting": pl.String, "is_recommended": pl.Boolean} | dict.fromkeys(
    ("trips", "failures_avoided", "good_calls_refused", "failures"), pl.Int64
)


def examine(inquiry: Inquiry[Resilience]) -> Outputs:
    inquiry.table("breaker_trips")
    breakers = inquiry.table("breakers")
    inquiry.tables["incidents"] = found = incidents.search(inquiry.of(reliability.AUDIT))()
    causes = found["agent", "cause", "step", "started_at", "last_failed_at", "ended_at"]
    guarded = inquiry.table("incident_trips", incidents=causes.to_dicts())
    missed = [row for row in guarded if row["time_to_trip_seconds"] is None]
    seen = inquiry.row("guarded_calls")["calls"]
    doubt = None if seen else "no call in the traces is known to be behind a breaker"
    yield measures.CALLS_WHILE_OPEN.faults(
        inquiry.total("breakers", "calls_while_open"), seen or len(breakers)
    ).doubted(
        doubt,
    )
    if guarded:
        yield measures.INCIDENTS_WITHOUT_TRIP.faults(len(missed), len(guarded))
    for measure, table, column in (
        (measures.TIME_TO_TRIP_SECONDS, "incident_trips", "time_to_trip_seconds"),
        (measures.TIME_TO_CLOSE_SECONDS, "breaker_trips", "open_seconds"),
    ):
        times = inquiry.tables[table][column].drop_nulls()
        mean = float(times.sum()) / len(times) if len(times) else None
        yield measure.of(mean, denominator=len(times))
    if missed:
        yield Finding(
            "high",
            f"No breaker opened in {count(len(missed), 'incident')}",
            f"The first was {missed[0]['agent']}'s, from "
            f"{when(missed[0]['started_at'], inquiry.scope.zone)}.",
            "Check that it counts these failures, and keeps its count in Platform Cache or a "
            "record. A static variable starts again with each transaction.",
            cause=Cause(
                "breaker never opens",
                about(measures.INCIDENTS_WITHOUT_TRIP),
                events=len(missed),
                is_tentative=True,
            ),
        )
    for row in worst_few(breakers, "calls_while_open"):
        yield Finding(
            "high",
            f"{count(row['calls_while_open'], 'call')} went past the open breaker {row['service']}",
            f"It tripped {count(row['trips'], 'time')} in the window.",
            "Have every caller ask the breaker first, and log HalfOpen before each trial call.",
            session_ids=examples(row),
            cause=Cause(
                f"breaker ignored {row['service']}",
                about(measures.CALLS_WHILE_OPEN),
                action=row["service"],
                events=row["calls_while_open"],
                last_at=row["last_at"],
            ),
        )
    for row in worst_few(breakers, "flaps"):
        yield Finding(
            "medium",
            f"The breaker {row['service']} flaps",
            f"{row['flaps']:,} of its {row['trips']:,} trips were the third or more in 15 minutes.",
            "Close it only after several trial calls succeed, and double the pause after each "
            "trip.",
            cause=Cause(
                f"breaker flaps {row['service']}",
                action=row["service"],
                events=row["flaps"],
                last_at=row["last_at"],
            ),
        )
    yield from _replay(inquiry)


def _replay(inquiry: Inquiry[Resilience]) -> Outputs:
    rows = []
    by_agent = inquiry.frame("model_calls")
    for agent, unsorted in zip(by_agent["agent"], by_agent["calls"], strict=True):
        calls = unsorted.sort()
        seconds, failed = (calls // 2 / 1000).to_numpy(), (calls % 2 == 1).to_numpy()
        replays = {breaker: breaker.replay(seconds, failed) for breaker in CANDIDATES}
        gains = {
            breaker: avoided - COST_OF_A_REFUSAL * refused
            for breaker, (_, avoided, refused) in replays.items()
        }
        ranked = sorted(CANDIDATES, key=lambda breaker: -gains[breaker])
        best, failures = ranked[0] if gains[ranked[0]] >= LEAST_GAIN else None, int(failed.sum())
        rows += [
            (agent, str(breaker), breaker == best, *replays[breaker], failures)
            for breaker in ranked
            if replays[breaker][0]
        ]
        if best:
            _, avoided, refused = replays[best]
            yield Finding(
                "low",
                f"The best breaker for {agent}: {best}",
                f"Replayed on its real calls, it avoids {avoided:,} of "
                f"{count(failures, 'failure')} and refuses {count(refused, 'good call')}.",
                "Put it in front of the model, with a fallback to serve what it refuses.",
                agent,
                cause=symptom("model outage"),
            )
    inquiry.tables["breaker_replay"] = pl.DataFrame(rows, schema=REPLAY, orient="row")
