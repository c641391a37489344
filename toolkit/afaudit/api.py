"""The store, as Python sees it. Each command is one call here.

The audits and the notebook machinery are imported lazily, because loading them takes longer than
`show` or `sql` does.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Any, Unpack

lazy import polars as pl

from afaudit import project
from afaudit.database import query
from afaudit.errors import BadSetting, NotFound, suggest, using_files
from afaudit.present.conversation import Conversation, Workflow, read_conversations
from afaudit.settings import read_settings
from afaudit.settings.fields import Moment, Section, length_of, validate
from afaudit.store import questions
from afaudit.store.access import reading, settle
from afaudit.tables.derived import TEST_RESULTS
lazy from afaudit.auditor import Auditor
lazy from afaudit.audits import AUDITS
lazy from afaudit.audits.comparison import stored, suites
lazy from afaudit.audits.comparison.files import read_results
lazy from afaudit.audits.core import Inquiry
lazy from afaudit.audits.core.scope import OptionValues, resolve
lazy from afaudit.audits.overview import Background, gather
lazy from afaudit.audits.problems.ledger import update
lazy from afaudit.audits.problems.memory import recall
lazy from afaudit.on_call import OnCall
lazy from afaudit.present.comparison import Comparison
lazy from afaudit.present.frames import show_frames_as_text
lazy from afaudit.present.metrics import metrics
lazy from afaudit.present.overview import Overview
lazy from afaudit.present.postmortem import Postmortem
lazy from afaudit.present.problems import Problems
lazy from afaudit.present.results import Result, Results
lazy from afaudit.report.writing import Report
lazy from afaudit.review.commands import Grounding
lazy from afaudit.review.scoring import score_store
lazy from afaudit.schedule import month_end
lazy from afaudit.schedule.run import alone, run
lazy from afaudit.store.backing_up import backup
lazy from afaudit.store.importing import Imported, ImportValues, import_files
lazy from afaudit.store.purging import Purge, Receipt, purge
lazy from afaudit.store.removing import Removal, Removed, remove
lazy from afaudit.sync.doctor import Diagnosis, diagnose
lazy from afaudit.sync.run import Progress, Synced, queries, sync


class _Since(Section):
    since: Moment


class Store:
    """A store's path and its settings. It holds no connection between calls."""

    def __init__(self, path: str | Path | None = None, config: str | Path | None = None) -> None:
        reporting = project.reporting()
        if path is None and reporting:
            path, config = reporting.store, config or reporting.config
        self.path = Path(path or project.home() / project.DEFAULT_STORE).absolute()
        self.config = Path(config).absolute() if config else project.usual_config(self.path)
        self.settings = read_settings(
            self.config, lambda: {name: audit.settings for name, audit in AUDITS.items()}
        )
        self.is_scheduled = bool(reporting and reporting.is_scheduled)
        if project.is_notebook():
            show_frames_as_text()

    def __repr__(self) -> str:
        return f"afaudit.open({str(self.path)!r})"

    @using_files()
    def import_files(
        self,
        *paths: str | Path,
        replace: bool = False,
        keep: bool = False,
        **options: Unpack[ImportValues],
    ) -> Imported:
        """Load export files and folders, all of them or none.

        Where they contradict the store, `replace` takes their values and `keep` the stored ones.
        """
        imported = import_files(
            self.path, self.settings, map(Path, paths), options, replace=replace, keep=keep
        )
        settle(self.path, self.settings)
        if any(table.table == TEST_RESULTS.salesforce_name for table in imported.tables):
            imported.notes.extend(self._on_call.test_news())
        return imported

    @using_files()
    def remove(
        self,
        *paths: str | Path,
        tables: Sequence[str] = (),
        since: str | date | None = None,
        until: str | date | None = None,
        dry_run: bool = False,
        confirm: Callable[[list[Removed]], bool] = lambda plan: True,
        **options: Unpack[ImportValues],
    ) -> list[Removed]:
        """Take out the stored rows that are in these files, tables and times. Labels stay."""
        given = {"tables": tables, "since": since, "until": until}
        return remove(
            self.path,
            self.settings,
            [*map(Path, paths)],
            options,
            validate(Removal, given, origin="Options"),
            lambda plan: not dry_run and confirm(plan),
        )

    @using_files()
    def sync(
        self,
        *,
        org: str | None = None,
        since: str | date | None = None,
        progress: Progress = lambda source, done, rows: None,
    ) -> Synced:
        """Pull what is new. `org` names a Salesforce CLI login; else the environment has one."""
        synced = sync(self.path, self.settings, org, self._since(since), progress)
        settle(self.path, self.settings)
        return synced

    @using_files()
    def sync_queries(self, *, since: str | date | None = None) -> dict[str, list[str]]:
        """The queries that a sync would send, by source. Nothing is sent."""
        return queries(self.path, self.settings, self._since(since))

    @using_files()
    def doctor(self, *, org: str | None = None) -> Diagnosis:
        """Check the login and each source."""
        return diagnose(self.path, self.settings, org)

    @using_files()
    def check(self, *audits: str, **options: Unpack[OptionValues]) -> Results:
        """Run the named audits, or all of them."""
        return self._auditor.check(audits, options)

    def audit(self, name: str, /, **options: Unpack[OptionValues]) -> Result:
        """Run one audit."""
        return self.check(name, **options)[name]

    @using_files()
    def compare(
        self, agent: str, old: str | Path | None = None, new: str | Path | None = None
    ) -> Comparison:
        """Keep the new version, roll it back or wait. By default that is the newest.

        `old` and `new` are versions in the store, or else files or folders of test results.
        """
        if (old is None) != (new is None):
            raise BadSetting("Name both the old version and the new one, or neither.")
        zone = self.settings.timezone
        if old and new and self._are_files(agent, old, new):
            results = (read_results(Path(path), agent, self.settings) for path in (old, new))
            outcome = suites.decide((agent, str(old), str(new)), *results)
            return Comparison(**vars(outcome), zone=zone)
        names = (None, None) if old is None else (str(old), str(new))
        with self._auditor.prepared(["resilience"], {"agent": agent}) as (database, scope, _):
            outcome = stored.choose(Inquiry(AUDITS["resilience"], database, scope), agent, *names)
        return Comparison(**vars(outcome), zone=zone, is_simulated=scope.is_simulated)

    @using_files()
    def overview(self, **options: Unpack[OptionValues]) -> Overview:
        """The report's first screen, with the problems and the timeline."""
        results = self.check(**options)
        with reading(self.path, self.settings) as database:
            background = gather(database, results.scope)
        return Overview(results.scope, results.verdict, results, background)

    @using_files()
    def problems(self, **options: Unpack[OptionValues]) -> Problems:
        """What is wrong: one problem for each cause, worst first."""
        return self._on_call.problems(self._auditor.monitored(**options))

    @using_files()
    def note(self, problem_id: str, text: str, *, accept_until: str | date | None = None) -> None:
        """Record a problem's real cause or a decision, or accept it until a date."""
        self._on_call.note(problem_id, text, accept_until)

    @using_files()
    def tests(
        self,
        problem_id: str,
        out: str | Path | None = None,
        *,
        cases: int = 5,
        mask: bool = True,
        on: str | date | None = None,
        **options: Unpack[OptionValues],
    ) -> str:
        """A spec for `sf agent test create`, from the problem's conversations."""
        project.refuse_in_report("Test cases")
        return self._on_call.tests(problem_id, Path(out) if out else None, cases, mask, on, options)

    @using_files()
    def metrics(self, **options: Unpack[OptionValues]) -> str:
        """The indicators in Prometheus's text format. As under `run`, old data has no verdict."""
        results = replace(self._auditor, is_scheduled=True).monitored(**options)
        with reading(self.path, self.settings) as database:
            ledger = update(recall(database), results, results.scope)
        return metrics(results.scope, results, ledger.problems)

    @using_files()
    def report(
        self,
        *audits: str,
        out: str | Path = "reports",
        notebooks: str | Path | None = "notebooks",
        final: bool = False,
        **options: Unpack[OptionValues],
    ) -> Report:
        """Run the notebooks, and write them and `index.html` to `out`. `final` closes a month."""
        prepared = self._auditor.prepare(audits, options)
        if final:
            month_end.check_closable(self.path, prepared[0], has_all_audits=not audits)
        report = self._auditor.report(
            *prepared, notebooks, Path(out), partial(replace, is_final=final)
        )
        if final:
            month_end.close(self.path, report)
        return report

    @using_files()
    def run(
        self,
        *,
        org: str | None = None,
        sync: bool = True,
        report: bool = True,
        out: str | Path = "reports",
        notebooks: str | Path | None = "notebooks",
    ) -> Report:
        """Sync, write a dated report under `out`, and announce what is new or has recovered."""
        scheduled = replace(self._auditor, is_scheduled=True)

        def audit(folder: Path | None, amend: Callable[[Overview], Overview]) -> Report:
            if folder:
                return scheduled.report(*scheduled.prepare((), {}), notebooks, folder, amend)
            results = scheduled.monitored()
            overview = Overview(results.scope, results.verdict, results, Background.empty())
            return Report(None, results.selection, amend(overview), [])

        with alone(self.path, self.settings):
            return run(
                self.path,
                self.settings,
                partial(self.sync, org=org) if sync else None,
                audit,
                Path(out) if report else None,
            )

    @using_files()
    def reopen(self, month: str, reason: str) -> None:
        """Take back the closing of a month. The closing and the reason stay on record."""
        month_end.reopen(self.path, self.settings, month, reason)

    @using_files()
    def conversations(
        self,
        *,
        outcome: str | None = None,
        topic: str | None = None,
        failed: bool = False,
        **options: Unpack[OptionValues],
    ) -> pl.DataFrame:
        """The window's conversations, or those with this outcome or topic, or those that failed."""
        with reading(self.path, self.settings) as database:
            outcomes = [
                name for (name,) in database.tuples("select distinct outcome from outcome_reasons")
            ]
            if outcome and outcome not in outcomes:
                raise NotFound(f"There is no outcome {outcome!r}. {suggest(outcome, outcomes)}")
            resolve(database, self.settings, options).apply(database)
            return database.frame(
                query("show/conversations"), outcome=outcome, topic=topic, failed=failed
            )

    @property
    def grounding(self) -> Grounding:
        """Scoring, sampling and labelling."""
        return Grounding(self.path, self.settings)

    @using_files()
    def backup(self, target: str | Path) -> Path:
        """Write a consistent copy, which is itself a store."""
        backup(self.path, self.settings, Path(target))
        return Path(target)

    @using_files()
    def purge(
        self,
        *,
        before: str | date | None = None,
        older_than_days: int | None = None,
        sessions: Sequence[str] = (),
        people: Sequence[str] = (),
        include_uncertain: bool = False,
        dry_run: bool = False,
        confirm: Callable[[Receipt], bool] = lambda plan: True,
    ) -> Receipt:
        """Remove text for good, by age, session or person. The figures stay.

        `confirm` is shown what would go, and can call it off.
        """
        given: dict[str, object] = {
            "before": before,
            "older_than_days": older_than_days,
            "sessions": sessions,
        }
        given |= {"people": people, "include_uncertain": include_uncertain}

        def go_on(plan: Receipt) -> bool:
            if dry_run or not confirm(plan):
                return False
            # Responses can be scored only while their text is there.
            if plan.span:
                score_store(self.path, self.settings, plan.span)
            return True

        return purge(self.path, self.settings, validate(Purge, given, origin="Options"), go_on)

    @using_files()
    def show(
        self, id: str, *, on: str | date | None = None, **options: Unpack[OptionValues]
    ) -> Conversation | Workflow | Postmortem:
        """One conversation, workflow or problem. `on` picks a problem's occurrence by its start."""
        id, zone = id.strip(), self.settings.timezone
        with reading(self.path, self.settings) as database:
            if found := read_conversations(database, [id], zone).get(id):
                return found.without_words() if project.hides_text() else found
            if events := database.rows(query("show/workflow"), correlation_id=id):
                return Workflow({"correlation_id": id}, events, zone)
        if re.fullmatch(r"(?i)P-[0-9a-f]+", id):
            return self._on_call.show(id, on, options)
        raise NotFound(
            f"The store has no session or correlation id {id!r}. List some with: "
            'afaudit sql "select session_id, outcome from conversations limit 10"'
        )

    @using_files()
    def sql(self, statement: str, /, **values: object) -> pl.DataFrame:
        """A read-only query. Keyword arguments bind to `$name`."""
        return questions.frame(self.path, self.settings, statement, values)

    @using_files()
    def sql_rows(self, statement: str, /, **values: object) -> tuple[list[str], list[Any]]:
        """The same, as column names and tuples."""
        return questions.rows(self.path, self.settings, statement, values)

    @property
    def _on_call(self) -> OnCall:
        return OnCall(self.path, self.settings, self._auditor.monitored)

    @property
    def _auditor(self) -> Auditor:
        return Auditor(self.path, self.config, self.settings, self.is_scheduled, self.conversations)

    def _are_files(self, agent: str, *names: str | Path) -> bool:
        """A version in the store comes before a folder that happens to have its name."""
        if not any(isinstance(name, Path) or Path(name).exists() for name in names):
            return False
        if not self.path.exists() or any(isinstance(name, Path) for name in names):
            return True
        known = self.sql("select distinct version from conversations where agent = $a", a=agent)
        return not {*names} <= {*known["version"]}

    def _since(self, since: str | date | None) -> datetime | None:
        if recent := length_of(since):
            return datetime.now(UTC) - recent
        return self.settings.in_utc(validate(_Since, {"since": since}, origin="Options").since)


def open(path: str | Path | None = None, config: str | Path | None = None) -> Store:
    """The store at `path`, or the project's. Its settings are `config`, or else `afaudit.toml`."""
    return Store(path, config)
