"""Export files and folders, recognised by their columns and never by their names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from afaudit.database import Database, connect, query, quote
from afaudit.errors import BadFile
from afaudit.sources import debug_log, recognise, records
from afaudit.sources.batch import Batch, make_batch, schema_of, write_rows
from afaudit.sources.formats import CONVERTERS, Conversion, Documents, Rows, literal_path, reading
from afaudit.sources.formats.text import ending, head
from afaudit.sources.local_values import LocalValues
from afaudit.sources.options import Options
from afaudit.sources.remarks import Remarks
from afaudit.sources.trace_files import TraceFiles
from afaudit.tables import Table, derived, spelled
from afaudit.tables.declaration import ORG_ID

# Where `sf data query` stops. Its CSV does not say so.
CLI_ROW_LIMIT = 50_000
OTHER_ENDINGS = {
    ".xls": "Salesforce's .xls is a web page; export the report as .xlsx or .csv",
    ".zip": "it is an archive; unpack it first",
}


def read_exports(
    paths: Iterable[Path], tables: Collection[Table], scratch: Path, options: Options | None = None
) -> tuple[list[Batch], Remarks]:
    """A batch for each file that is one of the tables. Converted files go into `scratch`."""
    with connect(spill=scratch / "spill") as database:
        reader = _Reader(database, tables, scratch, options or Options())
        for path in _files_under(paths):
            with reading(path, reader.options.encoding):
                reader.read(path)
        reader.finish()
    return reader.batches, reader.remarks


def _files_under(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            files = (file for file in path.rglob("*") if not _is_hidden(file.relative_to(path)))
            found += sorted(file for file in files if file.is_file())
        elif path.is_file():
            found.append(path)
        else:
            raise BadFile(f"There is no file or folder {path}. Check the path.")
    return list({file.resolve(): file for file in found}.values())


def _is_hidden(path: Path) -> bool:
    """Previews are saved in a hidden folder, and Excel's lock files start with `~$`."""
    parts = path.as_posix().replace(".sfdx/agents/", "").split("/")
    return any(part.startswith((".", "~$")) for part in parts)


def _starts_like_a_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


class _Reader:
    def __init__(
        self, database: Database, tables: Collection[Table], scratch: Path, options: Options
    ) -> None:
        self.database, self.tables, self.options = database, tables, options
        self.targets = (scratch / f"{number}.parquet" for number in count())
        self.batches: list[Batch] = []
        self.remarks = Remarks()
        # These may be spread over many files, so they wait for the last.
        self.objects: dict[str, list[records.Export]] = defaultdict(list)
        self.pages: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
        # Skipped files that hold rows of something.
        self.skipped: list[tuple[str, Path, str]] = []
        self.traces = TraceFiles(self.remarks)
        # With --org-id: how many rows are its own, and how many are others'.
        self.org_rows: Counter[str] = Counter()

    def read(self, path: Path) -> None:
        kind, encoding, stat = ending(path), self.options.encoding, path.stat()
        saved_at = self.options.as_of or datetime.fromtimestamp(stat.st_mtime, UTC)
        if stat.st_size == 0:
            self.remarks.skip(path, "it is empty")
        elif kind in (".log", ".txt") and debug_log.is_debug_log(head(path, encoding)):
            self._read_log(path, saved_at)
        elif kind == ".log":
            self.remarks.skip(path, "it is not an Apex debug log")
        elif kind == ".xlsx" and not _starts_like_a_zip(path):
            self._skip_rows(
                str(path), path, "it is no workbook, or has a password; save it again as .xlsx"
            )
        elif kind in OTHER_ENDINGS:
            self._skip_rows(str(path), path, OTHER_ENDINGS[kind])
        elif kind not in CONVERTERS:
            self.remarks.skip(path, "it is not Parquet, CSV, JSON or Excel")
        else:
            job = Conversion(self.database, path, next(self.targets), self._may_be_known, encoding)
            parts = CONVERTERS[kind](job)
            if not parts:
                self.remarks.skip(path, "it is empty")
            for part in parts:
                if isinstance(part, Documents):
                    self.traces.add(part, path, saved_at)
                else:
                    self._read_rows(part, path, saved_at)

    def finish(self) -> None:
        for table, rows in self.traces.tables():
            values = [list(row.values()) for row in rows]
            self._add(
                table, write_rows(list(rows[0]), values, next(self.targets)), self.traces.origin
            )
            # Entities were decoded on reading, so any that remain were typed.
            self.batches[-1] = replace(self.batches[-1], is_escaped=False, is_rebuilt=True)
        if self.org_rows["others"] and not self.org_rows["own"]:
            raise BadFile(
                f"No row is from org {self.options.org_id}. Check --org-id. Nothing was loaded."
            )
        for exports in map(sorted, self.objects.values()):
            target, origin = next(self.targets), exports[-1].origin
            with reading(Path(origin)):
                counted = records.count_parents(self.database, exports, target)
            if counted:
                self._add(derived.PARENT_COUNTS, target, origin)
                name = exports[-1].name
                self.remarks.notes.append(f"Counted {name} records by {', '.join(counted)}.")
            else:
                for export in exports:
                    self.remarks.skip(export.origin, "none of its columns is a lookup")
        objects = [exports[0].name for exports in self.objects.values()]
        for origin, path, reason in self.skipped:
            if like := recognise.resembled(path, reason, self.tables, objects):
                self.remarks.unread[like] = origin
                self.remarks.warnings.append(
                    f"{origin} looks like rows that an audit reads. That audit cannot pass until "
                    "you correct the file, or take it out, and import its folder again."
                )
        for (name, total), pages in self.pages.items():
            if pages.total() < total:
                self.remarks.is_cut[name], self.remarks.totals[name] = True, total
                self.remarks.warnings.append(
                    f"{', '.join(pages)} was cut short: it has {pages.total():,} of the query's "
                    f"{total:,} rows. Export the rest too."
                )

    def _skip_rows(self, origin: str, path: Path, reason: str) -> None:
        self.remarks.skip(origin, reason)
        self.skipped.append((origin, path, reason))

    def _may_be_known(self, headers: Sequence[str]) -> bool:
        return recognise.may_be_known(headers, self.tables)

    def _read_rows(self, rows: Rows, path: Path, saved_at: datetime) -> None:
        headers = list(schema_of(self.database, rows.parquet))
        found = recognise.identify(self.database, rows, headers, self.tables)
        if isinstance(found, str):
            self._skip_rows(rows.origin, path, found)
            return
        if isinstance(found, Table):
            name = found.name
            self._read_table(found, rows, headers, saved_at, is_typed=rows.parquet == path)
        else:
            name = records.object_name(self.database, found.prefix, rows.parquet, path)
            export = records.Export(
                saved_at, rows.origin, rows.parquet, found.prefix, name, found.id_header, headers
            )
            self.objects[found.prefix].append(export)
        self.remarks.is_cut.setdefault(name, False)
        if rows.parquet != path:
            self._remark_on(rows, name)

    def _read_table(
        self, table: Table, rows: Rows, headers: list[str], saved_at: datetime, *, is_typed: bool
    ) -> None:
        parquet = rows.parquet
        if not is_typed or self.options.date_order or self.options.decimal:
            local = LocalValues(self.database, table, rows, self.options)
            parquet = local.rewrite(next(self.targets))
            self.remarks.warnings.extend(local.warnings)
        if table.time_column == "observed_at" and not spelled("ObservedAt", headers):
            undated, parquet = literal_path(parquet), next(self.targets)
            self.database.run(
                query("sources/dated"), path=undated, target=str(parquet), observed_at=saved_at
            )
            if not self.options.as_of:
                self.remarks.notes.append(
                    f"{rows.origin} has no date, so it is dated {saved_at:%Y-%m-%d %H:%M} UTC, "
                    "when it was saved. Name another with --as-of."
                )
        self._add(table, parquet, rows.origin, self.options.timezone)

    def _remark_on(self, rows: Rows, name: str) -> None:
        read = self.database.row(query("sources/row_count"), path=literal_path(rows.parquet))
        if rows.total is not None:
            self.pages[name, rows.total][rows.origin] = read["row_count"]
        elif read["row_count"] == CLI_ROW_LIMIT:
            self.remarks.is_cut[name] = True
            self.remarks.warnings.append(
                f"{rows.origin} has exactly {CLI_ROW_LIMIT:,} rows, where `sf data query` stops, "
                "so it was probably cut short. Export it with `sf data export bulk`."
            )
        if rows.lines_left_out:
            self.remarks.notes.append(
                f"{rows.origin}: lines left out as title, totals or footer: {rows.lines_left_out}."
            )

    def _read_log(self, path: Path, saved_at: datetime) -> None:
        if rows := debug_log.limit_rows(path, saved_at, self.options.encoding):
            target = write_rows([*debug_log.HEADERS, "ObservedAt"], rows, next(self.targets))
            self._add(derived.LOG_LIMITS, target, str(path))
        else:
            self.remarks.skip(
                path,
                "it has no limit usage, which is logged only when Apex runs with Apex Profiling at "
                "INFO or finer, or a flow with Workflow at FINER",
            )

    def _add(self, table: Table, parquet: Path, origin: str, timezone: str | None = None) -> None:
        if self.options.org_id and ORG_ID in table.columns:
            parquet = self._only_own_org(parquet, origin)
        self.batches.append(make_batch(self.database, table, parquet, origin, timezone))

    def _only_own_org(self, parquet: Path, origin: str) -> Path:
        headers = spelled(ORG_ID.spellings, schema_of(self.database, parquet))
        if not headers:
            return parquet
        target = next(self.targets)
        counts = self.database.row(
            query(
                "sources/own_org", headers=", ".join(f"{quote(name)}::varchar" for name in headers)
            ),
            path=literal_path(parquet),
            target=str(target),
            org_id=self.options.org_id,
        )
        self.org_rows.update(counts)
        if counts["others"]:
            self.remarks.notes.append(
                f"{origin}: rows of other orgs left out: {counts['others']:,}."
            )
        return target
