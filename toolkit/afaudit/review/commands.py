"""`store.grounding`: each `afaudit grounding` command as one call."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from getpass import getuser
from pathlib import Path
from typing import Unpack

from afaudit.audits.core.scope import OptionValues, resolve
from afaudit.database import Database, Row, query
from afaudit.errors import BadSetting, suggest, using_files
from afaudit.review import draws, labels, scoring, sheet
from afaudit.review.labels import LABELS, Label, Labelled
from afaudit.settings import Settings
from afaudit.store.access import reading, writing
from afaudit.store.views import define_views
lazy from afaudit.grounding.scorer import NliScorer, Scorer
lazy from afaudit.review.widget import Review


class Grounding:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self.settings = path, settings

    @using_files()
    def score(self, scorer: Scorer | str | None = None) -> scoring.Scored:
        """Score what is new or has new evidence. A `scorer` in words names an NLI model."""
        second = self._scorer(scorer)
        scored = scoring.score_store(self.path, self.settings)
        if second:
            scored = replace(
                scored, by_scorer=scoring.stack_store(self.path, self.settings, second)
            )
        if scored.responses or scored.by_scorer:
            with self._editing() as database:
                labels.calibrate(database)
        return scored

    @using_files()
    def score_file(self, path: str | Path, scorer: Scorer | str | None = None) -> list[Row]:
        """Score a JSON Lines file. The store is not used."""
        return scoring.score_file(Path(path), self.settings, self._scorer(scorer))

    @using_files()
    def sample(
        self,
        out: str | Path | None = None,
        *,
        size: int | None = None,
        seed: int | None = None,
        redraw: bool = False,
        **options: Unpack[OptionValues],
    ) -> draws.Sample:
        """Draw the next round, or give the rest of an unfinished one. `out` gets it as a sheet."""
        if size is not None and size < 1:
            raise BadSetting(f"size = {size}: a sample needs at least one response.")
        if out:
            sheet.check_target(Path(out))
        with reading(self.path, self.settings) as database:
            scope = resolve(database, self.settings, options)
        scoring.score_store(self.path, self.settings, (scope.since, scope.until))
        with self._editing() as database:
            sample = draws.draw(database, scope, size, seed, redraw)
        return replace(sample, sheet=self.write_sheet(out)) if out else sample

    @using_files()
    def write_sheet(self, out: str | Path) -> Path:
        """The responses of the newest draw that still have no label."""
        sheet.check_target(Path(out))
        sheet.write_sheet(self.to_review(), Path(out))
        with self._editing() as database:
            database.run(query("store/record_copy"), path=str(Path(out).absolute()))
        return Path(out)

    @using_files()
    def to_review(self, reviewer: str | None = None) -> list[labels.Item]:
        """What the newest draw still needs, from this reviewer or else from anyone."""
        with reading(self.path, self.settings) as database:
            return labels.to_review(database, reviewer)

    @using_files()
    def label(self, given: str | Path | Sequence[Label], reviewer: str | None = None) -> Labelled:
        """Save labels from a sheet or a list. The reviewer is by default the user's login name."""
        if isinstance(given, str | Path):
            given = sheet.read_labels(Path(given), reviewer or getuser())
        for label in given:
            if label.label not in LABELS:
                raise BadSetting(f"{label.label!r} is not a label. {suggest(label.label, LABELS)}")
        with self._editing() as database:
            return labels.save(database, given)

    def review(self, reviewer: str | None = None, *, second_opinion: bool = False) -> Review:
        """The labelling widget. A second opinion includes what others have labelled."""
        reviewer = reviewer or getuser()
        items = self.to_review(reviewer if second_opinion else None)
        return Review(items, reviewer, lambda label: self.label([label]))

    @contextmanager
    def _editing(self) -> Iterator[Database]:
        with writing(self.path, self.settings, create=False) as database:
            define_views(database, self.settings)
            yield database

    def _scorer(self, scorer: Scorer | str | None) -> Scorer | None:
        scorer = scorer or self.settings.grounding.nli_model
        if not isinstance(scorer, str):
            return scorer

        return NliScorer(scorer)
