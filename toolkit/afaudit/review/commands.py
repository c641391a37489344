"""`store.grounding`: each `afaudit grounding` command as one call."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from getpass import getuser
from pathlib import Path
from typing import Unpack

from afaudit.audits.core.scope import OptionValues, resolve
from afaudit.database import Database, Row, query
from afaudit.errors import BadSetting, NotFound, suggest, using_files
from afaudit.project import refuse_in_report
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
    def write_sheet(self, out: str | Path, *, second_opinion: bool = False) -> Path:
        """The newest draw's responses that have no label, or all of them for a second opinion."""
        sheet.check_target(Path(out))
        items = self._items(None, lambda row: True) if second_opinion else self.to_review()
        if second_opinion and not items:
            raise NotFound("No round is drawn. Run `afaudit grounding sample` first.")
        sheet.write_sheet(items, Path(out), sheet.UNNAMED if second_opinion else "")
        with self._editing() as database:
            database.run(query("store/record_copy"), path=str(Path(out).absolute()))
        return Path(out)

    @using_files()
    def to_review(self, reviewer: str | None = None) -> list[labels.Item]:
        """What the newest draw still needs, from this reviewer or else from anyone."""
        return self._items(reviewer, lambda row: not row["label" if reviewer else "is_labelled"])

    @using_files()
    def label(self, given: str | Path | Sequence[Label], reviewer: str | None = None) -> Labelled:
        """Save labels from a sheet or a list. A sheet's are `reviewer`'s, if one is named."""
        if isinstance(given, str | Path):
            given = sheet.read_labels(Path(given), reviewer)
        for label in given:
            if label.label not in LABELS:
                raise BadSetting(f"{label.label!r} is not a label. {suggest(label.label, LABELS)}")
        with self._editing() as database:
            return labels.save(database, given)

    def review(self, reviewer: str | None = None, *, second_opinion: bool = False) -> Review:
        """The labelling widget. A second opinion includes what others have labelled."""
        named = (reviewer or "").strip()
        reviewer = named or getuser()
        items = self._items(
            reviewer, lambda row: second_opinion or row["label"] or not row["is_labelled"]
        )
        with reading(self.path, self.settings) as database:
            scope = resolve(database, self.settings, {})
            state = database.row(query("grounding/sample_state"))
            state |= database.row("select list(distinct reviewer) as reviewers from current_labels")
        if second_opinion and not named and state["reviewers"] == [reviewer.lower()]:
            raise BadSetting(
                f"The labels so far are {reviewer}'s. Set `reviewer` to the second person."
            )
        org = " ".join(filter(None, (scope.org_name, scope.org_id))) or "An unnamed org"
        whose = f"{org}{' (simulated data)' if scope.is_simulated else ''}, in {self.path}"
        return Review(items, reviewer, whose, state, lambda label: self.label([label]))

    def _items(self, reviewer: str | None, is_wanted: Callable[[Row], object]) -> list[labels.Item]:
        refuse_in_report("Responses to label")
        with reading(self.path, self.settings) as database:
            return labels.round_items(database, reviewer, is_wanted)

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
