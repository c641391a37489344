"""What a comparison returns."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from afaudit.audits.core import Column
from afaudit.audits.core.result import MOMENT

type Decision = Literal["keep", "roll_back", "wait"]

WORSE, NO_WORSE, UNDECIDED = "worse", "no worse", "undecided"
MEASURES = pl.Schema(
    {
        **dict.fromkeys(("measure", "old", "new", "change", "status"), pl.String()),
        **dict.fromkeys(("old_with_incidents", "new_with_incidents"), pl.String()),
        **dict.fromkeys(("old_value", "new_value", "change_value"), pl.Float64()),
        **dict.fromkeys(("old_count", "new_count"), pl.Int64()),
    }
)
NEW_ERRORS = pl.Schema(
    dict.fromkeys(("topic", "step", "reason"), pl.String()) | {"conversations": pl.Int64()}
)
INCIDENTS = pl.Schema(
    {
        "what": pl.String(),
        **dict.fromkeys(("started_at", "last_failed_at"), MOMENT),
        "conversations": pl.Int64(),
        "is_left_out": pl.Boolean(),
        "why": pl.String(),
    }
)
CHANGED_TESTS = pl.Schema(dict.fromkeys(("test", "old", "new", "status"), pl.String()))
COLUMNS = {
    "change": Column("Change, at the same mix"),
    "old_count": Column("Old, based on"),
    "new_count": Column("New, based on"),
}


@dataclass(frozen=True, repr=False)
class Outcome:
    agent: str
    old: str
    new: str
    decision: Decision
    reason: str
    measures: pl.DataFrame
    # While waiting: about how many more conversations of the new version will settle it.
    more_conversations: int | None = None
    new_errors: pl.DataFrame = field(default_factory=NEW_ERRORS.to_frame)
    incidents: pl.DataFrame = field(default_factory=INCIDENTS.to_frame)
    changed_tests: pl.DataFrame = field(default_factory=CHANGED_TESTS.to_frame)
