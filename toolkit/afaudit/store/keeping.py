"""`afaudit backup` and `afaudit purge`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from afaudit.database import Row, query
from afaudit.errors import BadFile, BadSetting, NotFound
from afaudit.settings import Settings
from afaudit.settings.fields import Count, Moment, Section
from afaudit.stats.spans import Span
from afaudit.store.access import settle, writing
from afaudit.store.copies import draft_copy, migration_backups
from afaudit.store.sweep import define, find, sweep
from afaudit.tables import TABLES

PHONE_DIGITS = 9
OUT_OF_REACH = (
    "the org itself, and the export files that you imported",
    "copies of the store, and reports or notebooks made with --include-text or `show`",
    "afaudit-* folders that a killed command left among your temporary files",
    "what the disk or its snapshots keep of deleted files",
)


class Purge(Section):
    before: Moment = None
    older_than_days: Count | None = None
    sessions: Sequence[str] = ()
    people: Sequence[str] = ()


@dataclass(frozen=True)
class Receipt:
    """What lost its text, or would."""

    sessions: int
    span: Span | None
    rows: dict[str, int]
    deleted_files: list[Path]
    out_of_reach: list[str]


def backup(path: Path, settings: Settings, target: Path) -> None:
    if target.exists():
        raise BadFile(f"{target} exists, and may be your only copy of something. Name a new file.")
    settle(path, settings)
    target.parent.mkdir(parents=True, exist_ok=True)
    with writing(path, settings) as database:
        draft_copy(database, target).replace(target)
        database.run(query("store/record_copy"), path=str(target.absolute()))


def purge(path: Path, settings: Settings, request: Purge, *, is_dry: bool) -> Receipt:
    purges = _purges(request, settings)
    with writing(path, settings, create=False) as database:
        define(database)
        for (unknown,) in database.tuples(
            query("purge/unknown_sessions"), sessions=[*request.sessions]
        ):
            raise NotFound(f"The store has no session {unknown!r}. Nothing was purged.")
        with database.transaction(is_kept=not is_dry):
            database.run(query("purge/add"), purges=purges)
            rows = find(database) if is_dry else sweep(database)
            affected = database.row(query("purge/sessions"))
        copies = [copy for (copy,) in database.tuples(query("purge/copies"))]
    backups = migration_backups(path.resolve()) if rows else []
    if not is_dry:
        settle(path, settings)
    return Receipt(
        affected["sessions"],
        affected["first_at"] and (affected["first_at"], affected["last_at"] + timedelta(seconds=1)),
        {
            TABLES[name].salesforce_name if name in TABLES else "Label notes": rows[name]
            for name in rows
        },
        backups,
        [*copies, *OUT_OF_REACH],
    )


def _purges(request: Purge, settings: Settings) -> list[Row]:
    now = datetime.now(UTC)
    days = request.older_than_days and min(request.older_than_days, 20_000)
    cuts = filter(None, (settings.in_utc(request.before), days and now - timedelta(days)))
    purges: list[Row] = [
        # A later cut would keep out text that does not exist yet.
        *({"kind": "age", "value": None, "before_at": min(cut, now)} for cut in cuts),
        *({"kind": "session", "value": id, "before_at": None} for id in request.sessions),
        *(
            {"kind": "person", "value": _identifier(one), "before_at": None}
            for one in request.people
        ),
    ]
    if not purges:
        raise BadSetting("Say what to purge: --before, --older-than-days, --session or --person.")
    return purges


def _identifier(person: str) -> str:
    """In the form that `identifiers` in queries/purge/define.sql finds it in."""
    person = person.strip()
    digits = re.sub(r"\D", "", person)
    if re.fullmatch(r"\w[\w.+'-]*@[\w-]+(\.[\w-]+)+", person):
        return person.lower()
    if re.fullmatch(r"[a-zA-Z0-9]{15}([A-Z0-5]{3})?", person):
        return person[:15]
    if re.fullmatch(r"\+?[\d ()./-]+", person) and len(digits) >= PHONE_DIGITS:
        return digits[-PHONE_DIGITS:]
    raise BadSetting(
        "A person is a record id, an email address, or a phone number of at least "
        f"{PHONE_DIGITS} digits. Nothing was purged."
    )
