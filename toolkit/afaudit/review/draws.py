"""Draws the sample that people label, and says how large it needs to be."""

from dataclasses import dataclass
from pathlib import Path

from afaudit.audits.core import Inquiry
from afaudit.audits.core.scope import Scope
from afaudit.audits.grounding import AUDIT
from afaudit.audits.grounding.examination import labels_wanted
from afaudit.database import Database, Row, query
from afaudit.errors import BadSetting, NotFound
from afaudit.stats.sampling import BAND_EDGES, Cell, allocate, common_chance

# A round that is much smaller spends its share of the error for little.
SMALLEST_ROUND = 100
LARGEST_ROUND = 500


@dataclass(frozen=True)
class Sample:
    draw: int
    to_label: int
    # False when the last draw is unfinished, and its remaining responses are given again.
    is_new: bool
    outlook: str
    sheet: Path | None = None


def draw(
    database: Database, scope: Scope, size: int | None, seed: int | None, redraw: bool
) -> Sample:
    last = database.row(query("grounding/sample_state"))
    needed, outlook = labels_wanted(Inquiry(AUDIT, database, scope))
    if last["unlabelled"] and not redraw:
        return Sample(last["draw"], last["unlabelled"], False, outlook)
    number = last["draw"] if last["unlabelled"] else last["draw"] + 1
    if seed is not None and last["seed"] not in (None, seed):
        raise BadSetting(
            f"This store's samples use seed {last['seed']}. Rounds build on each other, so the "
            "seed cannot change. Leave out --seed."
        )
    scope.apply(database)
    rows = database.rows(query("grounding/frame"), edges=list(BAND_EDGES))
    size = size or min(max(needed or LARGEST_ROUND, SMALLEST_ROUND), LARGEST_ROUND)
    counts = allocate([_cell(row) for row in rows], size)
    if not any(counts):
        raise NotFound(
            "The window has no factual response left to draw. Widen it with --since and --until, "
            "or add --include-test."
        )
    quotas = [
        {
            "agent": row["agent"],
            "band": row["band"],
            "labels": count,
            "level": 1
            if row["already_drawn"] + count == row["size"]
            else common_chance(row["chances"], count),
        }
        for row, count in zip(rows, counts, strict=True)
    ]
    with database.transaction():
        database.run(
            query("grounding/draw"), draw=number, seed=last["seed"] or seed or 0, quotas=quotas
        )
    return Sample(
        number, database.row(query("grounding/sample_state"))["unlabelled"], True, outlook
    )


def _cell(row: Row) -> Cell:
    return Cell(row["agent"], row["size"], row["mean_risk"], row["already_drawn"])
