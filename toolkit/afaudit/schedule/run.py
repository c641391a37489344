"""`afaudit run`: sync, write a dated report, and say what changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from afaudit.database import query
from afaudit.errors import AfauditError, StoreBusy, WebhookFailed
from afaudit.present import headings
from afaudit.present.overview import Overview
from afaudit.report.writing import Report
from afaudit.schedule import alerts, webhook
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.store.access import reading, writing
from afaudit.sync.run import Synced

type Reporter = Callable[[Path, Callable[[Overview], Overview]], Report]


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
    path: Path, settings: Settings, sync: Callable[[], Synced] | None, report: Reporter, out: Path
) -> Report:
    url, now = webhook.address(), datetime.now(UTC)
    failed_syncs, errors = _sync(sync, path) if sync else (None, [])
    with reading(path, settings) as database:
        known = [alerts.Alert(**row) for row in database.rows("from alerts order by all")]
        last_verdicts = dict(
            database.tuples(
                "select audit, arg_max(verdict, ran_at) from past_verdicts group by audit"
            )
        )
    news: list[str] = []
    kept: list[alerts.Alert] = []

    def amend(overview: Overview) -> Overview:
        news[:], kept[:] = alerts.review(known, overview, failed_syncs)
        changed = [
            f"{name.capitalize()} went from {last_verdicts[name]} to {result.verdict}."
            for name, result in overview.results.items()
            if last_verdicts.get(name, result.verdict) != result.verdict
        ]
        sync_failure = [f"The sync failed for {', '.join(failed_syncs)}."] if failed_syncs else []
        return replace(
            overview, news=[*changed, *news], failures=[*sync_failure, *overview.failures]
        )

    out.mkdir(parents=True, exist_ok=True)
    with scratch(out) as temporary:
        written = report(temporary / "report", amend)
        name = f"{now.astimezone(settings.timezone):%Y-%m-%d-%H%M%S}"
        folder = next(
            free for n in count() if not (free := out / (f"{name}-{n}" if n else name)).exists()
        )
        written.path.parent.rename(folder)
    try:
        if url and news:
            heading = (
                f"afaudit: {written.verdict}. {headings.org(written.overview.scope)}. Report "
                f"{folder.name}."
            )
            webhook.post(url, settings.webhook, heading, news)
    except WebhookFailed as error:
        # What was not delivered is still news next time.
        kept, errors = known, [*errors, str(error)]
    results = written.overview.results
    with writing(path, settings) as database, database.transaction():
        database.run(
            query("history/record_run"),
            ran_at=now,
            audits=list(results),
            verdicts=[result.verdict for result in results.values()],
            alerts=list(map(asdict, kept)),
        )
    return replace(written, path=folder / written.path.name, errors=[*errors, *written.errors])


def _sync(sync: Callable[[], Synced], path: Path) -> tuple[dict[str, str], list[str]]:
    """An alert's title for each source that failed, and the errors in full."""
    try:
        failed = {result.source: result.detail for result in sync().failed}
    except AfauditError as error:
        if not path.exists():
            raise
        failed = {alerts.WHOLE_ORG: str(error)}
    return (
        {source: f"failed sync of {source}" for source in failed},
        [f"The sync of {source} failed. {detail}" for source, detail in failed.items()],
    )
