"""Runs the audits on a store: for results, for a report, or for the conversations behind them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from afaudit.audits import AUDITS, Selection
from afaudit.audits.core.scope import Scope, resolve
from afaudit.database import Database
from afaudit.errors import BadStore
from afaudit.present.results import Result, Results
from afaudit.settings import Settings
from afaudit.store.access import reading
lazy from afaudit.present.overview import Overview
lazy from afaudit.report.writing import Report, write_report
lazy from afaudit.review.scoring import ALWAYS, score_store, span_to_score

EVERY_EXAMPLE = 2**31 - 1


@dataclass(frozen=True)
class Auditor:
    path: Path
    config: Path | None
    settings: Settings
    is_scheduled: bool
    # The store's own call.
    conversations: Callable[..., pl.DataFrame]

    def check(
        self, audits: Sequence[str], options: Mapping[str, object], *, has_unmonitored: bool = True
    ) -> Results:
        with self.prepared(audits, options) as (database, scope, selection):
            results = selection.run_monitored(database, scope)
            results |= selection.run_unmonitored(database, scope) if has_unmonitored else {}
        shown = {
            name: Result.of(results[name], partial(self._behind, name, scope))
            for name in selection.names
            if name in results
        }
        return Results(scope, selection, shown)

    def monitored(self, **options: object) -> Results:
        """An audit that is not monitored has no problems, and takes time only to say so."""
        return self.check((), options, has_unmonitored=False)

    def report(
        self,
        scope: Scope,
        selection: Selection,
        notebooks: str | Path | None,
        out: Path,
        amend: Callable[[Overview], Overview],
    ) -> Report:
        # Blanks are passed too, so that no value left in a notebook's own cell counts.
        options = scope.options.model_dump(mode="json", exclude={"month"})
        parameters = {name: "" if value is None else value for name, value in options.items()}
        parameters |= {"store": str(self.path), "config": str(self.config or "")}
        folder = Path(notebooks) if notebooks else None
        store = partial(reading, self.path, self.settings)
        return write_report(selection, scope, store, parameters, folder, out, amend)

    def prepare(
        self, audits: Sequence[str], options: Mapping[str, object]
    ) -> tuple[Scope, Selection]:
        with self.prepared(audits, options) as (_, scope, selection):
            return scope, selection

    @contextmanager
    def prepared(
        self, audits: Sequence[str], options: Mapping[str, object]
    ) -> Iterator[tuple[Database, Scope, Selection]]:
        """Open the store for auditing, once the responses that the audits read are scored."""
        for is_scored in (False, True):
            with reading(self.path, self.settings) as database:
                scope = resolve(database, self.settings, options, is_scheduled=self.is_scheduled)
                # Audits that compare with the past want all of it scored, and else the window.
                named = set(audits or AUDITS) if "messages" in scope.loaded else set()
                spans = [ALWAYS] if named & {"behaviour", "resilience"} else []
                spans += [(scope.since, scope.until)] if spans or "grounding" in named else []
                if is_scored or not (window := span_to_score(database, spans)):
                    yield database, scope, Selection(audits, database, scope)
                    return
            # A store that cannot be written is still audited, and the audit says what is unscored.
            with suppress(BadStore):
                score_store(self.path, self.settings, window)

    def _behind(self, audit: str, scope: Scope, /, **given: Any) -> pl.DataFrame:
        """Reliability rests on every conversation, and any other audit on those that it faults."""
        wanted: dict[str, Any] = {**scope.window_options(), **given}
        if audit == "reliability":
            return self.conversations(**wanted)
        wanted.pop("failed", None)
        # Each of its tables names a few as examples, so it is run again to name them all.
        with reading(self.path, self.settings) as database:
            result = AUDITS[audit].run(database, replace(scope, most_examples=EVERY_EXAMPLE))
        rows = (row for table in result.tables for row in result.rows(table))
        ids = {id for row in rows for id in row.get("example_sessions") or ()}
        return self.conversations(**wanted).filter(pl.col("session_id").is_in(ids))
