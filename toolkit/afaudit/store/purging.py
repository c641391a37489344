"""`afaudit purge`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from afaudit.database import Database, Row, query
from afaudit.errors import BadSetting, NotFound
from afaudit.progress import step
from afaudit.settings import Settings
from afaudit.settings.fields import Count, Moment, Section
from afaudit.stats.spans import Span
from afaudit.store.access import rewrite, writing
from afaudit.store.copies import migration_backups, require_space
from afaudit.store.search import search, search_listed
from afaudit.store.sweep import define, find, sweep
from afaudit.tables import TABLES
lazy from afaudit.people import person

OUT_OF_REACH = (
    "the org itself, and the export files that you imported",
    "copies of the store, and reports or notebooks made with --include-text or `show`",
    "what the disk or its snapshots keep of deleted files",
)


class Purge(Section):
    before: Moment = None
    older_than_days: Count | None = None
    sessions: Sequence[str] = ()
    people: Sequence[str] = ()
    include_uncertain: bool = False


class Uncertain(NamedTuple):
    """Words that may name the person, and that were left."""

    written: str
    session_id: str | None
    table: str


@dataclass(frozen=True)
class Receipt:
    """What a purge removed, or would remove."""

    sessions: int
    span: Span | None
    rows: dict[str, int]
    uncertain: list[Uncertain]
    deleted_files: list[Path]
    out_of_reach: list[str]


def purge(
    path: Path, settings: Settings, request: Purge, confirm: Callable[[Receipt], bool]
) -> Receipt:
    """Purge text if `confirm` accepts the plan. The store is unlocked while it asks."""
    purges, people = _by_age_and_session(request, settings), list(map(person, request.people))
    if not purges and not people:
        raise BadSetting("Say what to purge: --before, --older-than-days, --session or --person.")
    with step("Searching the store"), writing(path, settings, create=False) as database:
        define(database)
        if unknown := database.tuples(
            query("purge/unknown_sessions"), sessions=[*request.sessions]
        ):
            raise NotFound(f"The store has no session {unknown[0][0]!r}. Nothing was purged.")
        searched_load = database.row(query("purge/state"))["last_load_id"]
        hits = search(database, people)
        found = {hit["form"] for hit in hits}
        purges += [
            {"kind": "person", "value": form, "before_at": None}
            for subject in people
            for form in (subject.forms if request.include_uncertain else subject.certain(found))
        ]
        with database.transaction(is_kept=False):
            plan = _receipt(database, path, _add(database, purges, hits), hits)
    if not confirm(plan):
        return plan
    with step("Removing the text"), writing(path, settings, create=False) as database:
        require_space(database, path.resolve(), "Nothing was purged. Writing the store anew")
        define(database)
        with database.transaction():
            hits += search(database, people, searched_load)
            rows = _add(database, purges, hits)
            receipt = _receipt(database, path, rows, hits)
            sweep(database, rows)
    with step("Writing the store anew"):
        rewrite(path, settings)
    return receipt


def _by_age_and_session(request: Purge, settings: Settings) -> list[Row]:
    now = datetime.now(UTC)
    days = request.older_than_days and min(request.older_than_days, 20_000)
    cuts = filter(None, (settings.in_utc(request.before), days and now - timedelta(days)))
    return [
        # A later cut would keep out text that does not exist yet.
        *({"kind": "age", "value": None, "before_at": min(cut, now)} for cut in cuts),
        *({"kind": "session", "value": id, "before_at": None} for id in request.sessions),
    ]


def _add(database: Database, purges: list[Row], hits: list[Row]) -> dict[str, int]:
    """Record the purges, and count the rows that they and any pending ones affect."""
    owed = search_listed(database)
    database.run(query("purge/add"), purges=purges)
    return find(database, [*hits, *owed])


def _receipt(database: Database, path: Path, rows: dict[str, int], hits: list[Row]) -> Receipt:
    hashes = list({hit["hash"] for hit in hits})
    uncertain = database.tuples(query("purge/uncertain"), hashes=hashes)
    copies = database.tuples("select distinct path from copies order by path")
    affected = database.row(query("purge/sessions"))
    return Receipt(
        affected["sessions"],
        affected["first_at"] and (affected["first_at"], affected["last_at"] + timedelta(seconds=1)),
        {_title(name): count for name, count in rows.items()},
        [Uncertain(written, id, _title(source)) for written, id, source in uncertain],
        migration_backups(path.resolve()),
        [*(copy for (copy,) in copies), *OUT_OF_REACH],
    )


def _title(source: str) -> str:
    own = {"labels": "Label notes", "problems": "Notes on problems"}
    return own.get(source) or TABLES[source].salesforce_name
