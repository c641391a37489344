"""A problem's remedy, given what the org already has."""

from collections.abc import Mapping

from afaudit.audits.core.result import AuditResult
from afaudit.audits.problems.problem import Occurrence
from afaudit.words import count, duration

# A breaker that takes longer than this has let many calls fail first.
SLOW_TRIP_SECONDS = 120


def remedy_for(occurrence: Occurrence, results: Mapping[str, AuditResult]) -> str:
    lead = occurrence.sightings[0]
    if lead.cause.key != "model outage" or "resilience" not in results:
        return lead.finding.remedy
    resilience, advice = results["resilience"], [lead.finding.remedy]
    starts = {(own.finding.agent, own.cause.started_at) for own in occurrence.sightings}
    trips = [
        row["time_to_trip_seconds"]
        for row in resilience.rows("incident_trips")
        if (row["agent"], row["started_at"]) in starts
    ]
    if None in trips:
        advice.append("The breaker did not open: check that it counts these failures.")
    elif trips and max(trips) > SLOW_TRIP_SECONDS:
        advice.append(f"The breaker took {duration(max(trips))} to open: lower its threshold.")
    elif not trips and not occurrence.culprits and resilience.rows("breakers"):
        advice.append("No logged breaker guards this agent's model calls.")
    exhausted = resilience.rows("exhausted_chains")
    if chains := sum(row["chains"] for row in exhausted if row["agent"] in occurrence.agents):
        advice.append(
            f"The fallback chain ran out {count(chains, 'time')} in the window: end it with a tier "
            "that cannot fail."
        )
    return " ".join(advice)
