"""Remembers which exports lacked rows, until their span has been loaded whole."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from afaudit.database import Database, query, quote
from afaudit.sources.batch import Batch
from afaudit.sources.remarks import Remarks
from afaudit.store.load import alike
from afaudit.store.staging import stage
from afaudit.tables import TABLES


def record_cuts(database: Database, batches: Sequence[Batch], remarks: Remarks) -> None:
    doubted = {name for (name,) in database.tuples("select name from cut_exports")}
    record = partial(database.run, query("coverage/record_cuts"), total=None, skipped_file=None)
    for name, is_cut in remarks.is_cut.items():
        if not is_cut and name not in doubted:
            continue
        own = [batch for batch in batches if batch.table.name == name]
        span = _span(database, own)
        record(name=name, is_cut=is_cut, total=remarks.totals.get(name), **span)
        if table := TABLES.get(name):
            script = "coverage/join_pages" if is_cut else "coverage/settle_skipped"
            database.run(
                query(script, table=quote(table.stored_as), time=quote(table.time_column)),
                name=name,
                files=[Path(batch.origin).stem for batch in own],
                **span,
            )
    # A file that could not be read is taken to span what came with it.
    for name, file in remarks.unread.items():
        span = _span(database, batches if name in TABLES else [])
        record(name=name, is_cut=True, skipped_file=file, **span)


def _span(database: Database, batches: Sequence[Batch]) -> dict[str, datetime | None]:
    """From the first row of these batches to the last. Snapshots have no span."""
    times: list[datetime] = []
    for group in alike([batch for batch in batches if not batch.table.is_snapshot]):
        stage(database, group[0].table, group)
        time = quote(group[0].table.time_column)
        times += filter(None, *database.tuples(f"select min({time}), max({time}) from typed"))
    return {"started_at": min(times, default=None), "ended_at": max(times, default=None)}
