"""`afaudit run`: sync, write a dated report, and say what changed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from afaudit.audits.core import Cause, Finding
from afaudit.audits.problems.ledger import update
from afaudit.audits.problems.memory import recall, remember
from afaudit.audits.problems.problem import Problem
from afaudit.database import Database
from afaudit.errors import AfauditError, ReportFailed, StoreBusy, WebhookFailed
from afaudit.present.overview import Overview
from afaudit.report.writing import Report
from afaudit.schedule import folders, outbox, receivers
from afaudit.schedule.alerts import announce
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.settings.on_call import Route
from afaudit.store.access import writing
from afaudit.sync.run import Synced
from afaudit.words import plain_words

WHOLE_ORG = "the whole org"

type Amend = Callable[[Overview], Overview]
type Reporter = Callable[[Path | None, Amend], Report]


@contextmanager
def alone(path: Path, settings: Settings) -> Iterator[None]:
    """Two runs at once would each announce the same news."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_name(f".{path.name}.run"), timeout=settings.lock_wait_seconds):
            yield
    except Timeout:
        raise StoreBusy(
            f"Another `afaudit run` is using {path}. Let it finish, or run less often."
        ) from None


def run(
    path: Path,
    settings: Settings,
    sync: Callable[[], Synced] | None,
    audit: Reporter,
    out: Path | None,
) -> Report:
    """With no `out`, `audit` is given no folder, and writes no report."""
    routes, now = outbox.routes(settings), datetime.now(settings.timezone)
    failed_syncs, errors = _sync(sync, path) if sync else ([], [])

    def amend(overview: Overview) -> Overview:
        troubles = list(_troubles(failed_syncs, overview.failures))
        checked = ["sync"] * bool(sync) + ["notebooks"] * bool(out)
        with writing(path, settings) as database, database.transaction():
            changed = _record_verdicts(database, overview, now)
            problems, news = _review(database, overview, troubles, checked, routes)
        failures = [f"The sync failed for {', '.join(failed_syncs)}."] if failed_syncs else []
        return replace(
            overview,
            news=[*changed, *news],
            failures=[*failures, *overview.failures],
            known_problems=problems,
        )

    try:
        written = _publish(audit, amend, out, now, settings) if out else audit(None, amend)
    finally:
        # What is queued goes out even if the report then failed.
        undelivered = outbox.deliver(path, settings, routes) if path.exists() else []
    # With no heartbeat, someone learns that alerts are not getting through.
    if not undelivered:
        try:
            receivers.beat()
        except WebhookFailed as error:
            errors.append(str(error))
    return replace(written, errors=[*errors, *undelivered, *written.errors])


def _publish(audit: Reporter, amend: Amend, out: Path, now: datetime, settings: Settings) -> Report:
    out.mkdir(parents=True, exist_ok=True)
    with scratch(out) as temporary:
        written = audit(temporary / "report", amend)
        folder = folders.publish(temporary / "report", out, now)
    written = replace(written, path=folder / "index.html")
    if days := settings.alerts.keep_reports_days:
        folders.prune(out, now, days)
    try:
        folders.point_latest(folder)
    except ReportFailed as error:
        return replace(written, errors=[*written.errors, str(error)])
    return written


def _record_verdicts(database: Database, overview: Overview, now: datetime) -> list[str]:
    """Returns a line for each verdict that changed."""
    last = dict(
        database.tuples("select audit, arg_max(verdict, ran_at) from past_verdicts group by audit")
    )
    verdicts = {name: result.verdict for name, result in overview.results.items()}
    database.run(
        "insert into past_verdicts "
        "select $now, unnest($audits::varchar[]), unnest($verdicts::varchar[])",
        now=now,
        audits=list(verdicts),
        verdicts=list(verdicts.values()),
    )
    return [
        f"{name.capitalize()} went from {plain_words(last[name])} to {plain_words(verdict)}."
        for name, verdict in verdicts.items()
        if last.get(name, verdict) != verdict
    ]


def _review(
    database: Database,
    overview: Overview,
    troubles: list[tuple[str, Finding]],
    checked: list[str],
    routes: list[Route],
) -> tuple[Sequence[Problem], list[str]]:
    """Update what is remembered, and queue the alerts. Returns the problems and the news."""
    scope, memory = overview.scope, recall(database)
    watched_since = database.row(
        "update afaudit_store set watched_since = coalesce(watched_since, $until) "
        "returning watched_since",
        until=scope.until,
    )["watched_since"]
    ledger = update(memory, overview.results, scope, troubles, checked)
    alerts = list(announce(ledger, memory, overview.results, scope, watched_since))
    remember(database, ledger.records)
    outbox.queue(database, alerts, routes)
    news = [f"{alert.heading} ({alert.problem_id})" for alert in alerts if alert.action != "mute"]
    return ledger.problems, news


def _troubles(failed_syncs: list[str], failures: Sequence[str]) -> Iterator[tuple[str, Finding]]:
    """The run's own failures, each with the step that it is of."""
    if failed_syncs:
        yield (
            "sync",
            Finding(
                "high",
                f"The sync fails for {', '.join(failed_syncs)}",
                "Until it works, the figures grow old.",
                "Run `afaudit doctor` to see why.",
                cause=Cause("failed sync", explains=("failed sync",)),
            ),
        )
    for failure in failures:
        yield (
            "notebooks",
            Finding(
                "medium",
                failure,
                "Its part of the report is missing.",
                "Run `afaudit report` to see the error in full.",
                cause=Cause(f"notebook {failure.partition(' ')[0]}"),
            ),
        )


def _sync(sync: Callable[[], Synced], path: Path) -> tuple[list[str], list[str]]:
    """The sources that failed, and the errors in full."""
    try:
        failed = {result.source: result.detail for result in sync().failed}
    except AfauditError as error:
        if not path.exists():
            raise
        failed = {WHOLE_ORG: str(error)}
    return list(failed), [
        f"The sync of {source} failed. {detail}" for source, detail in failed.items()
    ]
