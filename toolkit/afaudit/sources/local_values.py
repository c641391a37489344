"""Converts a report's or Excel's times, numbers and picklists to the API's form."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from afaudit.database import Database, Row, query, quote
from afaudit.errors import BadFile
from afaudit.sources import labels
from afaudit.sources.batch import schema_of
from afaudit.sources.formats import Rows, literal_path
from afaudit.sources.options import Options
from afaudit.tables import Table, spelled

DATES = {"dmy": ("%d/%m/%y", "%d/%m/%Y"), "mdy": ("%m/%d/%y", "%m/%d/%Y"), None: ()}
PLAIN_DATES = ("%Y/%m/%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y")
CLOCKS = ("%I:%M %p", "%H:%M", "%I:%M:%S %p", "%H:%M:%S", "%I:%M:%S.%f %p", "%H:%M:%S.%f")


class LocalValues:
    """Converts one file, inferring a date order or decimal mark only if a value proves it."""

    def __init__(self, database: Database, table: Table, rows: Rows, options: Options) -> None:
        self.database, self.table, self.rows, self.options = database, table, rows, options
        schema = schema_of(database, rows.parquet)
        self.headers = [header for header, type_ in schema.items() if type_ == "VARCHAR"]
        self.warnings: list[str] = []
        self.changes: list[str] = []
        self.values: dict[str, object] = {"path": literal_path(rows.parquet)}

    def rewrite(self, target: Path) -> Path:
        """Write the converted rows. Unreadable values are left for the load to report."""
        self.database.run(query("sources/local_kinds"))
        self._require_ids()
        is_local = self._times()
        self._numbers(is_local=is_local or self.rows.has_semicolons)
        self._picklists()
        if not self.changes:
            return self.rows.parquet
        rewrite = query("sources/rewrite", changes=", ".join(self.changes))
        self.database.run(rewrite, target=str(target), **self.values)
        return target

    def _require_ids(self) -> None:
        """Refuse rows with no id, since they may be totals in another language."""
        key = self.table.columns[0]
        headers = spelled(key.spellings, self.headers)[:1]
        if key.kind == "record_id" and labels.are_labels(headers):
            found = self._survey("local_ids", headers)
            if found and found["cell"]:
                problem = "is not a record id. Export the report as Details Only"
                raise self._bad_cell(found["cell"] | {"header": headers[0]}, problem)

    def _times(self) -> bool:
        headers = self._of_kind("time")
        found = self._survey("local_times", headers)
        if not found or not found["example"]:
            return False
        proven = [order for order in ("dmy", "mdy") if found[f"proves_{order}"]]
        order = self.options.date_order or (proven[0] if len(proven) == 1 else None)
        problems = []
        if found["orderless"] and not order:
            problems.append(
                "could have its day or its month first. Say which with --date-order dmy or mdy"
            )
        if not self.options.timezone:
            problems.append("has no time zone. Name the zone that it is in with --timezone")
        if problems:
            cell = found["orderless"] or found["example"]
            raise self._bad_cell(cell, ". It also ".join(problems))
        dates = (*DATES[order], *PLAIN_DATES)
        self.values["forms"] = [" ".join(form) for form in product(dates, CLOCKS)]
        self._change(headers, "iso_time({}, $forms)")
        cells = ", ".join(f"iso_time({quote(header)}, $forms)" for header in headers)
        twice = self.database.row(
            query("sources/repeated_hour", times=cells), zone=self.options.timezone, **self.values
        )
        if twice["times"]:
            self.warnings.append(
                f"{self.rows.origin} has times in the hour that repeats when the clocks go back "
                f"({twice['times']:,}). They were read as the later hour; export in UTC to be sure."
            )
        return bool(found["has_local_form"])

    def _numbers(self, *, is_local: bool) -> None:
        headers = self._of_kind("number")
        found = self._survey("local_numbers", headers)
        if not found or not (found["is_grouped"] or is_local or self.options.decimal):
            return
        proven = [mark for mark in ("point", "comma") if found[f"proves_{mark}"]]
        mark = self.options.decimal or (proven[0] if len(proven) == 1 else None)
        if not mark and found["doubtful"]:
            problem = "could be thousands or a fraction. Name the decimal mark with --decimal"
            raise self._bad_cell(found["doubtful"], f"{problem} point or comma")
        self._change(headers, "from_comma({})" if mark == "comma" else "from_point({})")

    def _picklists(self) -> None:
        for name, choices in labels.picklists(self.table).items():
            headers = spelled(self.table.column(name).spellings, self.headers)
            found = self._survey("local_choices", headers, choices=list(choices))
            if found and found["has_labels"]:
                self.values[name] = list(choices)
                self._change(headers, f"api_choice({{}}, ${name})")

    def _of_kind(self, kind: str) -> list[str]:
        columns = [column for column in self.table.columns if column.kind == kind]
        return [header for column in columns for header in spelled(column.spellings, self.headers)]

    def _survey(self, name: str, headers: Sequence[str], **values: object) -> Row | None:
        if not headers:
            return None
        survey = query(f"sources/{name}", headers=", ".join(map(quote, headers)))
        return self.database.row(survey, path=self.values["path"], **values)

    def _change(self, headers: Sequence[str], call: str) -> None:
        self.changes += [f"{call.format(quote(header))} as {quote(header)}" for header in headers]

    def _bad_cell(self, cell: Row, problem: str) -> BadFile:
        return BadFile(
            f"{self.rows.origin}, row {cell['row']}, column {cell['header']}: {cell['value']!r} "
            f"{problem}. Nothing was loaded."
        )
