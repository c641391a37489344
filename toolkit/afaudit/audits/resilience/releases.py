"""Is an agent's new version worse than the one before it, beyond chance?"""

from typing import Any

import polars as pl

from afaudit.audits.parts import Inquiry, Outputs
from afaudit.audits.result import MOMENT, Finding, Indicator, Verdict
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


def examine(ask: Inquiry) -> Outputs:
    versions = ask.frame("versions").to_dicts()
    rows = [_compare(ask, row, LEVEL / 2 / len(versions)) for row in versions]
    ask.tables["releases"] = pl.DataFrame(rows, schema=COLUMNS)
    if not rows:
        yield Indicator("release_success_change", None, None)
    # Only the newest version gets a verdict. An earlier one is history, and is in the table.
    for row in {row["agent"]: row for row in rows}.values():
        agent, name = row["agent"], f"{row['version']} against {row['previous']}"
        if "is_slower" not in row:
            note = "too few conversations"
            yield Indicator(
                "release_success_change", agent, None, verdict="inconclusive", topic=name, note=note
            )
            continue
        yield _change(
            "release_success_change",
            row,
            name,
            row["success_rate"] - row["previous_rate"],
            "is_less_successful",
        )
        yield _change(
            "release_latency_change",
            row,
            name,
            row["median_seconds"] - row["previous_seconds"],
            "is_slower",
        )
        for flag, what, new, old in (
            (
                "is_less_successful",
                "succeeds less",
                percent(row["success_rate"]),
                percent(row["previous_rate"]),
            ),
            (
                "is_slower",
                "is slower",
                duration(row["median_seconds"]),
                duration(row["previous_seconds"]),
            ),
        ):
            if row[flag]:
                yield Finding(
                    "high",
                    f"{agent} {row['version']} {what} than {row['previous']}",
                    f"{new} against {old}, in {row['judged']:,} and {row['previous_judged']:,} "
                    "conversations. That is beyond chance, but anything else that changed then "
                    "could be the cause.",
                    f"Activate {row['previous']} again, and compare the failures of the two.",
                    agent,
                )


def _change(name: str, row: Row, versions: str, change: float, flag: str) -> Indicator:
    verdict: Verdict = "breach" if row[flag] else "pass"
    return Indicator(
        name, row["agent"], change, denominator=row["judged"], verdict=verdict, topic=versions
    )


def _compare(ask: Inquiry, release: Row, level: float) -> Row:
    outages = ask.tables["incidents"].filter(agent=release["agent"], cause="llm_unavailable")
    samples = ask.frame(
        "version_samples", outages=outages["started_at", "last_failed_at"].to_dicts(), **release
    )
    new, old = (samples.filter(version=release[name]) for name in ("version", "previous"))
    row = release | {"judged": len(new), "previous_judged": len(old)}
    waits = [one["wait_seconds"].drop_nulls() for one in (new, old)]
    if min(map(len, waits)) < ask.scope.settings.targets(release["agent"]).min_conversations:
        return row
    counts = [(int(one["is_success"].sum()), len(one)) for one in (new, old)]
    medians = [one.quantile(0.5) or 0 for one in waits]
    return row | {
        "success_rate": new["is_success"].mean(),
        "previous_rate": old["is_success"].mean(),
        "median_seconds": medians[0],
        "previous_seconds": medians[1],
        "is_less_successful": changes.fewer_successes(*counts) < level,
        "is_slower": medians[0] > LEAST_SLOWDOWN * medians[1] and changes.larger(*waits) < level,
    }
