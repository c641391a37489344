"""What the store lacks of the sources that a figure reads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

from afaudit.audits.core.causes import DURING, Cause
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.holes import find_holes
from afaudit.audits.core.result import Finding
from afaudit.audits.core.scope import Scope
from afaudit.database import Database, Row, query, quote
from afaudit.stats.spans import Span
from afaudit.tables import TABLES, Table
from afaudit.words import between, percent, when

OUT_OF_DATE = "the data is out of date"
SYNC_AGAIN = "Run `afaudit doctor` to see why, then `afaudit sync`, which fills what is missing."
IMPORT_AGAIN = "Sync or import that time, or leave it out with --since and --until."


class Gap(NamedTuple):
    """One thing that is missing. `stale` and `old` leave no data, and the rest rule out a pass."""

    kind: Literal["stale", "old", "unsynced", "empty", "other"]
    table: str
    # For an indicator's note. None if it casts no doubt.
    reason: str | None
    # For the audit's notes.
    detail: str | None = None
    span: Span | None = None


def coverage_of(database: Database, scope: Scope) -> Coverage:
    scope.apply(database)
    return Coverage(database, scope)


class Coverage:
    def __init__(self, database: Database, scope: Scope) -> None:
        self.database, self.scope = database, scope

    def gaps(self, reads: Sequence[str], uses: Sequence[str] = ()) -> list[Gap]:
        """Sources are named as in a measure's `reads` and `uses`."""
        gaps: list[Gap] = []
        needed = [name.partition(".")[0] for name in reads]
        for source in dict.fromkeys(name.partition(".")[0] for name in (*reads, *uses)):
            table = TABLES[source]
            gaps += self._once(self._known_gaps, table)
            for column, gap in self._once(self._column_gaps, table):
                is_read = f"{source}.{column}" in (*reads, *uses)
                gaps.append(gap if is_read else gap._replace(reason=None))
            if source in needed:
                gaps += self._once(self._gaps_in_rows, table)
        return gaps

    def _once[Item](self, find: Callable[[Table], Iterator[Item]], table: Table) -> list[Item]:
        return self.database.once((find.__name__, table.name), lambda: list(find(table)))

    def _known_gaps(self, table: Table) -> Iterator[Gap]:
        """What syncs and imports have themselves reported."""
        scope, name = self.scope, table.salesforce_name
        state, after = scope.synced.get(table.name), scope.settings.sync.stale_after
        # The default window follows the newest data, so data that has stopped would go unseen.
        if scope.is_current and state and state.is_stale(scope.now, after):
            last = when(state.last_good_at, scope.zone) if state.last_good_at else "never"
            yield Gap("stale", name, OUT_OF_DATE, f"The last good sync: {last}.")
        elif scope.is_scheduled and table.name in scope.loaded:
            newest = scope.newest_at if table.is_trace else scope.newest_row_at
            if table.is_snapshot:
                newest, after = scope.loaded[table.name].last_at, scope.until - scope.asked_since
            is_imported = not state or state.is_imported_since
            if is_imported and newest and scope.now - newest > after:
                detail = f"The newest imported row is from {when(newest, scope.zone)}."
                yield Gap("stale" if table.is_trace else "old", name, OUT_OF_DATE, detail)
        if state and state.status != "ok" and not state.is_imported_since:
            reason = "the last sync did not finish" if table.is_snapshot else None
            yield Gap("other", name, reason, "The last sync of {} failed or did not finish.")
        if state and not table.is_snapshot:
            # The default window asks nothing of the time before a source begins.
            begins = scope.oldest_at if table.is_trace else state.spans and state.spans[0][0]
            since = max(scope.since, (not scope.options.since and begins) or scope.since)
            for span in state.holes((since, scope.until), scope.now, after):
                yield Gap("unsynced", name, "the data has a hole", span=span)
        for cut, file in self.database.once(
            "cuts", partial(self.database.tuples, query("audits/cuts"))
        ):
            # An object whose records were counted stands under its own name.
            if table.name == (cut if cut in TABLES else "parent_counts"):
                name = name if cut in TABLES else cut
                if file:
                    detail = (
                        f"{Path(file).name} looks like {{}} but could not be read. Correct it, "
                        "or take it out, and import its folder again."
                    )
                    yield Gap("other", name, "a file could not be read", detail)
                else:
                    detail = "An export of {} was cut short. Import that time again, whole."
                    yield Gap("other", name, "an export was cut short", detail)

    def _column_gaps(self, table: Table) -> Iterator[tuple[str, Gap]]:
        name = table.salesforce_name
        columns = [column for column in table.columns if column.needed_for]
        if columns and table.name in self.scope.loaded:
            flags = ", ".join(f"bool_or(not {quote('has_' + column.name)})" for column in columns)
            (lacks,) = self.database.tuples(
                f"select {flags} from {quote(table.stored_as)} "
                f"where in_window({quote(table.time_column)}) is not false"
            )
            for column in compress(columns, lacks):
                detail = column.blind_spot("Some of {}")
                yield column.name, Gap("other", name, "an export lacked a column", detail)
        if table.name == "messages" and self._trace_quality()["lacks_seconds"]:
            detail = "The times of {} lack seconds, so waits are unknown. Import them with seconds."
            yield "sent_at", Gap("other", name, "the times lack seconds", detail)

    def _gaps_in_rows(self, table: Table) -> Iterator[Gap]:
        """What shows only in the rows: that there are none, or none for a long time."""
        scope, name = self.scope, table.salesforce_name
        state, extent = scope.synced.get(table.name), scope.loaded.get(table.name)
        if not extent and (table.is_trace or not state):
            yield Gap("other", name, f"{name} is not loaded")
        if table.is_trace:
            name = "the traces"
            if (share := self._trace_quality()["incomplete_share"] or 0) > MOST_UNSEEN:
                yield Gap("other", name, f"{percent(share)} of the conversations lack rows")
        if table.is_snapshot or not extent or not extent.first_at or (state and not table.is_trace):
            return
        if extent.first_at - scope.since > timedelta(days=1) and not scope.options.since:
            detail = f"The window has {{}} only from {when(extent.first_at, scope.zone)}."
            yield Gap("other", name, None, detail)
        key = "holes", name
        spans = self.database.once(key, partial(find_holes, self.database, scope, table))
        yield from (Gap("empty", name, "the data has a hole", span=span) for span in spans)

    def _trace_quality(self) -> Row:
        return self.database.once(
            "quality", partial(self.database.row, query("audits/trace_quality"))
        )


def explain(gaps: Iterable[Gap], scope: Scope) -> Iterator[Finding | str]:
    """A finding or a note for each gap, which names all the tables that share it."""
    shared: dict[tuple[str, str | None, Span | None], dict[str, None]] = defaultdict(dict)
    for gap in gaps:
        span = gap.span and (_minute(gap.span[0]), _minute(gap.span[1]))
        shared[gap.kind, gap.detail, span][gap.table] = None
    for (kind, detail, span), tables in shared.items():
        names = ", ".join(tables)
        if kind in ("stale", "old"):
            evidence = f"That is {names}. {detail}"
            remedy = "Import newer exports, or sync. If a sync fails, `afaudit doctor` says why."
            yield Finding(
                "high",
                "The data is out of date, so there is no verdict",
                evidence,
                remedy,
                cause=Cause(
                    "stale data", title="The data is out of date", symptom_of=("failed sync",)
                ),
            )
        elif span:
            start, end = (when(moment, scope.zone) for moment in span)
            lack = f"no sync read {names}" if kind == "unsynced" else f"the store lacks {names}"
            yield Finding(
                "medium",
                f"The data has a hole of {between(*span)}",
                f"From {start} to {end}, {lack}.",
                SYNC_AGAIN if kind == "unsynced" else IMPORT_AGAIN,
                cause=Cause(
                    f"hole {kind} {names}",
                    started_at=span[0],
                    ended_at=span[1],
                    is_tentative=True,
                    symptom_of=(f"{DURING}audit gap", f"{DURING}silence"),
                ),
            )
        elif detail:
            yield detail.replace("{}", names)


def _minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)
