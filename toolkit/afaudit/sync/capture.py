"""Captures events from the bus, and works out what each read proves.

A read's events and its checkpoint are committed in one transaction.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from afaudit.database import Database, query
from afaudit.errors import AfauditError, BadSetting, Refused
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.sources.batch import make_batch, write_rows
from afaudit.sources.org.bus_read import DELIVERIES, Allowance, Credit, Read, spare_deliveries
from afaudit.sources.org.catalog import expecting_replies
from afaudit.sources.org.client import Client
from afaudit.stats.spans import Span
from afaudit.store.access import writing
from afaudit.store.load import load
from afaudit.tables import Table
from afaudit.tables.derived import BUS_CAPTURES, BUS_EVENTS
lazy from afaudit.sources.org.bus import Bus

RETENTION = timedelta(hours=72)


@dataclass(frozen=True)
class Position:
    """Where the earlier reads of a topic left off."""

    checkpoint: bytes = b""
    accounted_until: datetime | None = None


@dataclass
class Captured:
    """The result of one topic, or of a capture that could not begin."""

    is_failed: bool = False
    rows_read: int = 0
    rows_added: int = 0
    notes: list[str] = field(default_factory=list)


def event_types(settings: Settings) -> list[str]:
    skipped = settings.is_skipped(BUS_EVENTS.name) or settings.is_skipped(BUS_CAPTURES.name)
    return [] if skipped else list(dict.fromkeys(settings.events.capture))


def describe(database: Database | None, settings: Settings) -> list[str]:
    known, events = _positions(database, settings) if database else {}, settings.events
    lines = []
    for name in event_types(settings):
        after = known.get(name, Position()).checkpoint.hex()
        start = f"after replay id {after}" if after else "from the earliest event"
        lines.append(f"Subscribe /event/{name} at {events.capture_endpoint}, {start}")
    return [*lines, f"-- at most {events.most_captured:,} events in all, spent from {DELIVERIES}"]


def capture(
    client: Client,
    org_id: str | None,
    path: Path,
    settings: Settings,
    progress: Callable[[float, int], None],
) -> list[Captured]:
    """Reads the topics side by side, since each may wait minutes for its keepalive."""
    names = event_types(settings)
    try:
        with expecting_replies():
            cap = min(settings.events.most_captured, spare_deliveries(client))
        with writing(path, settings) as database:
            known = _positions(database, settings)
        bus = _connect(client, org_id, settings)
    except AfauditError as error:
        return [Captured(is_failed=True, notes=[str(error)])]
    allowance, before = Allowance(cap, len(names)), [known.get(name, Position()) for name in names]
    # Every topic has its first batch before any has a second.
    reads = [
        Read(name, position.checkpoint, Credit(allowance))
        for name, position in zip(names, before, strict=True)
    ]

    def report() -> None:
        rows = sum(len(read.events) for read in reads)
        progress(rows / cap, rows)

    def run(read: Read, position: Position) -> Captured:
        return _capture_topic(bus, read, position, path, settings, report)

    report()
    # On Ctrl-C, closing the bus ends the reads, which then commit what they have.
    with ThreadPoolExecutor(len(reads)) as pool, closing(bus):
        return list(pool.map(run, reads, before))


def _connect(client: Client, org_id: str | None, settings: Settings) -> Bus:
    if not org_id:
        raise Refused("The bus needs the org's id. Give the user View Setup and Configuration.")
    try:
        return Bus(client, org_id, settings.events)
    except ImportError as error:
        raise BadSetting(
            f"Capturing events needs {error.name}. Install afaudit with its `events` extra, as in "
            "`pip install '.[events]'`, or remove `capture` from the settings."
        ) from None


def _capture_topic(
    bus: Bus,
    read: Read,
    position: Position,
    path: Path,
    settings: Settings,
    progress: Callable[[], None],
) -> Captured:
    errors, added = [], 0
    try:
        with expecting_replies():
            read.run(bus, settings.sync.retry_seconds, progress)
    except AfauditError as error:
        errors.append(str(error))
    whole, lost = _spans(read, position, _margin(settings))
    try:
        added = _commit(read, whole, lost, path, settings)
    except AfauditError as error:
        errors.append(str(error))
    notes = [f"{read.event_type}: {note}" for note in (*errors, *_notes(read, lost))]
    return Captured(bool(errors), len(read.events), added, notes)


def _margin(settings: Settings) -> timedelta:
    """Return how far out of time order the bus may hold events."""
    return timedelta(minutes=settings.events.late_after_minutes)


def _positions(database: Database, settings: Settings) -> dict[str, Position]:
    positions = {}
    for row in database.rows(query("bus/positions")):
        until = row["accounted_until"]
        if not until and row["first_read_at"]:
            until = _kept_since(row["first_event_at"], row["first_read_at"], _margin(settings))
        positions[row["event_type"]] = Position(bytes.fromhex(row["checkpoint"] or ""), until)
    return positions


def _kept_since(first_event_at: datetime | None, read_at: datetime, margin: timedelta) -> datetime:
    """Return the time from which a read of the earliest events is complete.

    Retention alone cannot say: a refresh or migration of the org empties the bus.
    """
    if not first_event_at:
        return read_at
    return min(max(first_event_at, read_at - RETENTION) + margin, read_at)


def _spans(read: Read, position: Position, margin: timedelta) -> tuple[Span | None, Span | None]:
    """Return the span that the read saw whole, and the span that is lost."""
    since, lost = position.accounted_until, None
    if not since or not position.checkpoint or read.is_restarted:
        first_event_at = read.times[0] if read.times else None
        kept_since = _kept_since(first_event_at, read.started_at, margin)
        if since and since < kept_since and (read.is_restarted or read.checkpoint):
            lost = (since, kept_since)
        since = kept_since
    # Only a keepalive says that nothing more is waiting. Silence does not.
    reached = [read.started_at] if read.ended_by == "keepalive" else read.times[-1:]
    until = min(*reached, read.started_at) - margin if reached else since
    return (since, until) if since < until else None, lost


def _notes(read: Read, lost: Span | None) -> Iterator[str]:
    if read.is_restarted:
        yield "The bus rejected the checkpoint, so the read began again from the earliest event."
    if lost:
        since, until = (f"{moment:%Y-%m-%d %H:%M}" for moment in lost)
        yield f"Events from {since} to {until} UTC cannot be verified. Sync at least daily."
    if read.ended_by == "cap":
        yield (
            "Stopped at the cap, and the next sync goes on from here. To keep up, raise "
            "`most_captured` if the org has deliveries to spare."
        )
    if read.ended_by == "idle":
        yield (
            "The bus fell silent with no keepalive, so nothing after the last event is proven. "
            "A keepalive can take 270 s, and `capture_wait_seconds` must allow for it."
        )
    if undated := len(read.events) - len(read.times):
        yield f"{undated:,} of the events had no usable CreatedDate. Check their publisher."


def _commit(
    read: Read, whole: Span | None, lost: Span | None, path: Path, settings: Settings
) -> int:
    """Store a read and count its new events. Values follow each table's column order."""
    name = read.event_type
    times = (*(whole or (None, None)), *(lost or (None, None)), read.started_at)
    rows: dict[Table, list[tuple[str | None, ...]]] = {
        BUS_EVENTS: [
            (event.uuid, name, event.replay_id.hex(), _text(event.published_at))
            for event in read.events
        ],
        BUS_CAPTURES: [(name, read.checkpoint.hex(), read.ended_by, *map(_text, times))],
    }
    with scratch() as temporary, writing(path, settings) as database:
        batches = []
        for table in filter(rows.get, rows):
            headers = [column.spellings for column in table.columns[1:]]
            file = write_rows(headers, rows[table], temporary / f"{table.name}.parquet")
            batches.append(make_batch(database, table, file, f"/event/{name}", "UTC"))
        loaded = load(database, batches)
    return sum(result.rows_added for result in loaded if result.table == BUS_EVENTS.salesforce_name)


def _text(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
