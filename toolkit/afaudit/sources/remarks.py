"""What reading the files has to tell the user."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


@dataclass(frozen=True)
class Remarks:
    skipped: list[Skipped] = field(default_factory=list)
    # What may make a figure wrong.
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The tables and objects that were read, and whether each was cut short.
    is_cut: dict[str, bool] = field(default_factory=dict)
    # How many rows the query had, where a cut export says so.
    totals: dict[str, int] = field(default_factory=dict)
    # By table, a skipped file that looks like it.
    unread: dict[str, str] = field(default_factory=dict)

    def skip(self, file: Path | str, reason: str) -> None:
        self.skipped.append(Skipped(str(file), reason))
