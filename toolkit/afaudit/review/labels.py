"""People's verdicts: what they are asked, and how their answers are kept."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from afaudit.database import Database, Row, query
from afaudit.errors import NotFound
from afaudit.grounding import detector
from afaudit.grounding.case import Assessment, Case, Source
from afaudit.review.scoring import find_responses
from afaudit.stats.sampling import recalibrate

LABELS = {
    "grounded": "Every claim is supported by the evidence",
    "ungrounded": "At least one claim is not supported",
    "source_wrong": "Supported, but the source is wrong",
    "not_factual": "It makes no claim",
    "cannot_tell": "The evidence that it needs was not recorded",
}


@dataclass(frozen=True)
class Label:
    response_id: str
    reviewer: str
    label: str
    note: str | None = None


@dataclass(frozen=True)
class Labelled:
    saved: int
    # Of the newest draw, which counts only when none is left.
    still_to_label: int
    reviewers: Sequence[str] = ()


@dataclass(frozen=True)
class Item:
    """A response to judge. The reviewer must not see `assessment`'s verdicts before answering."""

    response_id: str
    agent: str
    case: Case
    assessment: Assessment
    # What its reviewer has saved.
    label: str | None = None
    note: str | None = None

    @staticmethod
    def heading(source: Source) -> str:
        return " ".join(
            filter(None, (source.origin, source.name, "(failed)" if source.is_failed else ""))
        )


def round_items(
    database: Database, reviewer: str | None, is_wanted: Callable[[Row], object]
) -> list[Item]:
    """Those of the newest draw whose row is wanted, with this reviewer's answers."""
    rows = list(filter(is_wanted, database.rows(query("grounding/to_review"), reviewer=reviewer)))
    cases = [response.case for response in find_responses(database, rows)]
    return [
        Item(row["response_id"], row["agent"], case, assessment, row["label"], row["note"])
        for row, case, assessment in zip(rows, cases, detector.assess(cases), strict=True)
    ]


def save(database: Database, labels: Sequence[Label]) -> Labelled:
    """Keep all of the labels or none, and recalibrate the detector on them."""
    with database.transaction():
        unknown = database.rows(query("grounding/new_labels"), labels=list(map(asdict, labels)))
        if unknown:
            raise NotFound(
                f"This store has no scored response {unknown[0]['response_id']!r} ({len(unknown)} "
                "unknown in all). Use the --store that the sample came from. Nothing was saved."
            )
        saved = database.row(query("grounding/save_labels"))["Count"]
        calibrate(database)
    left = database.row(query("grounding/sample_state"))["unlabelled"]
    return Labelled(saved, left, sorted({label.reviewer for label in labels}))


def calibrate(database: Database) -> None:
    rows: list[Row] = database.rows(query("grounding/calibration_rows"))
    if rows:
        risks, is_wrong = (np.array([row[name] for row in rows]) for name in rows[0])
        slope, intercept = recalibrate(risks, is_wrong)
        database.run(query("grounding/calibrate"), slope=slope, intercept=intercept)
