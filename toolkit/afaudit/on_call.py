"""What the commands on problems do: list, open, annotate and turn into tests."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from afaudit.audits.problems import postmortem
from afaudit.audits.problems.cases import choose_cases
from afaudit.audits.problems.ledger import update
from afaudit.audits.problems.memory import recall, remember
from afaudit.audits.problems.problem import Occurrence, Problem
from afaudit.audits.problems.turns import choose, mark_turns
from afaudit.database import query
from afaudit.errors import BadFile, BadSetting, BadStore, NotFound, StoreBusy
from afaudit.people.masking import masked
from afaudit.present.postmortem import Postmortem, cases_in_words
from afaudit.present.problems import Problems
from afaudit.present.results import Results
from afaudit.settings import Settings
from afaudit.settings.fields import Count, Moment, Section, validate
from afaudit.store.access import reading, writing
lazy from afaudit.present import spec

LONGEST_NOTE = 10_000
# A problem from before the default window is opened in one that ends this long after it.
AFTERMATH = timedelta(days=1)


class _Given(Section):
    on: Moment = None
    accept_until: Moment = None
    cases: Annotated[Count, Field(le=100)] = 5


@dataclass(frozen=True)
class OnCall:
    path: Path
    settings: Settings
    # Runs the audits that are monitored, with these options.
    check: Callable[..., Results]

    def problems(self, results: Results) -> Problems:
        """The default window's are remembered, so that a later list can say what is fixed."""
        scope, ledger = results.scope, None
        options = scope.options
        if not (options.since or options.until or options.agent or options.include_test):
            # A store that cannot be written is still listed.
            with (
                suppress(BadStore, StoreBusy),
                writing(self.path, self.settings, create=False) as database,
            ):
                ledger = update(memory := recall(database), results, scope)
                with database.transaction():
                    # The next `run` must still see what has changed since its alert.
                    kept = [own for own in memory.records if own.announced == "open"]
                    rest = [own for own in ledger.records if own.announced != "open"]
                    remember(database, kept + rest)
        if ledger is None:
            with reading(self.path, self.settings) as database:
                ledger = update(recall(database), results, scope)
        unsettled = [
            name
            for name, result in results.items()
            if result.is_monitored and result.verdict in ("no_data", "inconclusive")
        ]
        return Problems(
            scope,
            ledger.problems,
            unsettled if results.selection.monitored else results.selection.names,
        )

    def show(self, id: str, on: str | date | None, options: Mapping[str, object]) -> Postmortem:
        results, problem, occurrence = self._open(id, on, options)
        with reading(self.path, self.settings) as database:
            facts = postmortem.gather(database, results.scope, results, problem, occurrence)
        return Postmortem(**vars(facts))

    def note(self, id: str, text: str, accept_until: str | date | None) -> None:
        given = validate(_Given, {"accept_until": accept_until}, origin="Options")
        until, text = self.settings.in_utc(given.accept_until), text.strip()
        if not 0 < len(text) <= LONGEST_NOTE:
            raise BadSetting(f"A note takes 1 to {LONGEST_NOTE:,} characters. Nothing was saved.")
        if text != text.encode(errors="replace").decode():
            raise BadSetting("The note is not UTF-8. Set your terminal to that. Nothing was saved.")
        results, problem, _ = self._open(id, None, {})
        if until and until <= results.scope.now:
            raise BadSetting(
                f"--accept-until {accept_until} is not in the future. Nothing was saved."
            )
        with writing(self.path, self.settings, create=False) as database:
            database.run(
                "insert into problem_notes "
                "(problem_id, noted_at, text, accepted_until, accepted_size) "
                "values ($id, now(), $text, $until, $size)",
                id=problem.id,
                text=text,
                until=until,
                size=until and problem.size,
            )

    def tests(
        self,
        id: str,
        out: Path | None,
        cases: int,
        mask: bool,
        on: str | date | None,
        options: Mapping[str, object],
    ) -> str:
        most = validate(_Given, {"cases": cases}, origin="Options").cases
        if out and out.exists() and not out.read_bytes().startswith(spec.MARK.encode()):
            raise BadFile(f"{out} exists, and afaudit did not write it. Name another --out.")
        results, problem, occurrence = self._open(id, on, options)
        with reading(self.path, self.settings) as database:
            mark_turns(database, results.scope, problem, occurrence)
            # A spec is for one agent, so it is the one with the most conversations.
            agent = next((row["agent"] for row in database.rows(query("problems/reach"))), None)
            exchanges = database.rows(query("problems/exchanges"), agent=agent)
        chosen = choose_cases(exchanges, most, masked if mask else str)
        if not agent or not chosen:
            why = (
                "its conversations' text is purged or not loaded"
                if agent
                else "it has no conversations"
            )
            raise NotFound(f"{problem.id} makes no test, because {why}.")
        text = spec.spec(problem.id, agent, chosen, is_masked=mask)
        if out:
            with open(out, "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
                file.write(text)
        with writing(self.path, self.settings, create=False) as database, database.transaction():
            database.run(
                query("problems/save_cases"),
                problem_id=problem.id,
                sessions=[case.session_key for case in chosen],
                utterances=[postmortem.wording(case.utterance) for case in chosen],
            )
            if out:
                database.run(query("store/record_copy"), path=str(out.absolute()))
        return text

    def test_news(self) -> list[str]:
        """For each problem whose cases the last import had results of, whether they pass."""
        with reading(self.path, self.settings) as database:
            rows = postmortem.case_results(database)
        return [
            f"{row['problem_id']}: {cases_in_words(row)}" for row in rows if row["is_just_loaded"]
        ]

    def _open(
        self, id: str, on: str | date | None, options: Mapping[str, object]
    ) -> tuple[Results, Problem, Occurrence]:
        id = id.strip().capitalize()
        moment = (
            None
            if on == "now"
            else self.settings.in_utc(validate(_Given, {"on": on}, origin="Options").on)
        )
        results = self.check(**options)
        with reading(self.path, self.settings) as database:
            memory = recall(database)
        scope, ends = results.scope, [own.ended_at or results.scope.until for own in memory.of(id)]
        wanted: datetime | None = moment or max(ends, default=None)
        if wanted and wanted < scope.since and not (scope.options.since or scope.options.until):
            later = min((end for end in ends if end >= wanted), default=wanted + 7 * AFTERMATH)
            if later + AFTERMATH < scope.until:
                results = self.check(**{**options, "until": later + AFTERMATH})
        for problem in update(memory, results, results.scope).problems:
            if problem.id == id:
                chosen = choose(problem, "now" if on == "now" else moment, scope.zone)
                return results, problem, chosen
        raise NotFound(
            f"There is no problem {id} in this window. `afaudit problems` lists them, and --since "
            "and --until choose another window."
        )
