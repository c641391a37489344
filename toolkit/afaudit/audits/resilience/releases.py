"""Is an agent's new version worse than the one before it, beyond chance?"""

from typing import Any

import polars as pl

from afaudit.audits.core import Finding, Inquiry, Outputs
from afaudit.audits.core.result import MOMENT
from afaudit.audits.resilience import measures
from afaudit.audits.resilience.settings import Resilience
from afaudit.database import Row
from afaudit.stats import changes
from afaudit.words import duration, percent

# The chance of any false alarm in one run, which all of its comparisons share.
LEVEL = 0.01
# With much traffic, a difference that nobody would feel is also beyond chance.
LEAST_SLOWDOWN = 1.1
COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("agent", "version", "previous"), pl.String),
    "released_at": MOMENT,
    **dict.fromkeys(("judged", "previous_judged"), pl.Int64),
    **dict.fromkeys(
        ("success_rate", "previous_rate", "median_seconds", "previous_seconds"), pl.Float64
    ),
    **dict.fromkeys(("is_less_successful", "is_slower"), pl.Boolean),
}


def examine(inquiry: Inquiry[Resilience]) -> Outputs:
    versions = inquiry.frame("versions").to_dicts()
    rows = [_compare(inquiry, row, LEVEL / 2 / len(versions)) for row in versions]
    inquiry.tables["releases"] = pl.DataFrame(rows, schema=COLUMNS)
    if not rows:
        yield measures.RELEASE_SUCCESS_CHANGE.of(None)
    # Only the newest version gets a verdict. An earlier one is history, and is in the table.
    for row in {row["agent"]: row for row in rows}.values():
        agent, name = row["agent"], f"{row['version']} against {row['previous']}"
        if "is_slower" not in row:
            change = measures.RELEASE_SUCCESS_CHANGE.of(None, agent=agent, topic=name)
            yield change.unsettled("too few conversations")
            continue
        for measure, new, old, unit, flag, what in (
            (
                measures.RELEASE_SUCCESS_CHANGE,
                "success_rate",
                "previous_rate",
                percent,
                "is_less_successful",
                "succeeds less",
            ),
            (
                measures.RELEASE_LATENCY_CHANGE,
                "median_seconds",
                "previous_seconds",
                duration,
                "is_slower",
                "is slower",
            ),
        ):
            change = measure.of(row[new] - row[old], None, row["judged"], agent=agent, topic=name)
            yield change.settled(not row[flag])
            if row[flag]:
                yield Finding(
                    "high",
                    f"{agent} {row['version']} {what} than {row['previous']}",
                    f"{unit(row[new])} against {unit(row[old])}, in {row['judged']:,} and "
                    f"{row['previous_judged']:,} conversations. That is beyond chance, but "
                    "anything else that changed then could be the cause.",
                    f"Activate {row['previous']} again, and compare the failures of the two.",
                    agent,
                )


def _compare(inquiry: Inquiry[Resilience], release: Row, level: float) -> Row:
    outages = inquiry.tables["incidents"].filter(agent=release["agent"], cause="llm_unavailable")
    samples = inquiry.frame(
        "version_samples", outages=outages["started_at", "last_failed_at"].to_dicts(), **release
    )
    new, old = (samples.filter(version=release[name]) for name in ("version", "previous"))
    row = release | {"judged": len(new), "previous_judged": len(old)}
    waits = [sample["wait_seconds"].drop_nulls() for sample in (new, old)]
    if min(map(len, waits)) < inquiry.scope.settings.targets(release["agent"]).min_conversations:
        return row
    counts = [(int(sample["is_success"].sum()), len(sample)) for sample in (new, old)]
    medians = [seconds.quantile(0.5) or 0 for seconds in waits]
    return row | {
        "success_rate": new["is_success"].mean(),
        "previous_rate": old["is_success"].mean(),
        "median_seconds": medians[0],
        "previous_seconds": medians[1],
        "is_less_successful": changes.fewer_successes(*counts) < level,
        "is_slower": medians[0] > LEAST_SLOWDOWN * medians[1] and changes.larger(*waits) < level,
    }
