"""Decides between two versions from the results of one suite of tests."""

import polars as pl

from afaudit.audits.comparison.result import (
    CHANGED_TESTS,
    MEASURES,
    NO_WORSE,
    UNDECIDED,
    WORSE,
    Decision,
    Outcome,
)
from afaudit.database import Row
from afaudit.stats.changes import more_failures
from afaudit.words import count, percent

# A shade over 5%, so that three runs a side, all passed and then all failed, are enough.
LEVEL = 0.0501
COUNTS = ("old_failed", "old_runs", "new_failed", "new_runs")


def decide(names: tuple[str, str, str], old: pl.DataFrame, new: pl.DataFrame) -> Outcome:
    """Each frame has a row for each run of each `test`, with its `result`."""
    cases = (
        _tally(old, "old")
        .join(_tally(new, "new"), on="test", how="full", coalesce=True)
        .fill_null(0)
        .sort("test")
    )
    rows = [row | {"status": _status(row)} for row in cases.to_dicts()]
    paired = cases.filter(pl.col("old_runs") > 0, pl.col("new_runs") > 0).select(COUNTS)
    unsure = sum(row["status"] in (WORSE, "new, and fails") for row in rows)
    absent = sum(row["status"] == "not run" for row in rows)
    # Tests that were repaired must not hide others that broke, so each is also tried by itself.
    varied = [own for own in paired.rows() if 0 < own[0] + own[2] < own[1] + own[3]]
    is_broken = any(more_failures([own]) * len(varied) <= LEVEL / 2 for own in varied)
    chance = more_failures(paired.rows())

    decision: Decision = "wait"
    if paired.is_empty():
        reason = "No test has a result in both sets. Run the same suite on both versions."
    elif chance <= LEVEL or is_broken:
        decision = "roll_back"
        reason = f"{names[2]} fails more of the {count(len(paired), 'test')}, beyond chance."
    elif unsure:
        reason = (
            f"{count(unsure, 'test')} failed that did not before. An agent's answers vary, so run "
            "both versions again and pass all the results, or mend the failure."
        )
    elif absent:
        reason = f"{names[2]} has no result for {count(absent, 'test')}. Run the whole suite."
    else:
        decision = "keep"
        reason = f"None of the {count(len(paired), 'test')} fails that had always passed."
    measure: Row = {"measure": "tests passed"}
    measure["status"] = {"roll_back": WORSE, "keep": NO_WORSE}.get(decision, UNDECIDED)
    for side in ("old", "new"):
        runs, failed = (int(paired[f"{side}_{name}"].sum()) for name in ("runs", "failed"))
        if runs:
            measure |= {side: percent(1 - failed / runs), f"{side}_value": 1 - failed / runs}
        measure[f"{side}_count"] = runs
    changed = [
        (row["test"], _passes(row, "old"), _passes(row, "new"), row["status"])
        for row in rows
        if row["status"]
    ]
    return Outcome(
        *names,
        decision,
        reason,
        pl.DataFrame([measure], schema=MEASURES),
        changed_tests=pl.DataFrame(changed, schema=CHANGED_TESTS, orient="row"),
    )


def _tally(results: pl.DataFrame, side: str) -> pl.DataFrame:
    checked = results.filter(pl.col("result") != "unchecked")
    return checked.group_by("test").agg(
        (pl.col("result") == "fail").sum().alias(f"{side}_failed"), pl.len().alias(f"{side}_runs")
    )


def _status(row: Row) -> str | None:
    old_failed, old_runs, new_failed, new_runs = (row[name] for name in COUNTS)
    if not new_runs:
        return "not run"
    if not old_runs:
        return "new, and fails" if new_failed else None
    if new_failed / new_runs < old_failed / old_runs:
        return "better"
    if new_failed / new_runs == old_failed / old_runs:
        return None
    # A test that failed now and then before is worse if it now fails far more often, or always.
    rise = new_failed / new_runs - old_failed / old_runs
    is_flaky = old_failed and new_failed < new_runs and rise <= 0.5
    return "flaky" if is_flaky else WORSE


def _passes(row: Row, side: str) -> str:
    runs = row[f"{side}_runs"]
    return f"passed {runs - row[f'{side}_failed']} of {runs}"
