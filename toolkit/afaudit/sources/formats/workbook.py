"""Excel workbooks: each sheet's table, without a formatted report's totals."""

import re
from dataclasses import replace
from zipfile import ZipFile

lazy import fastexcel
lazy import polars as pl

from afaudit.errors import BadFile
from afaudit.sources.formats import delimited
from afaudit.sources.formats.base import Conversion, Rows, unreadable

# A sheet is held as a full grid, however few of its cells are filled.
MAX_CELLS = 50_000_000
MAX_UNPACKED_BYTES = 2**30


def convert(job: Conversion) -> list[Rows]:

    error_cell = _inspect(job)
    found = []
    try:
        book = fastexcel.read_excel(job.path)
        for number, name in enumerate(book.sheet_names):
            grid = book.load_sheet(name, header_row=None, dtypes="string").to_polars()
            origin = f"{job.path}, sheet {name}" if len(book.sheet_names) > 1 else str(job.path)
            target = job.target.with_stem(f"{job.target.stem}-{number}")
            if grid.height:
                found.append(_table(replace(job, target=target), grid, origin, error_cell))
    except fastexcel.FastExcelError as error:
        raise unreadable(str(job.path), error) from None
    return found


def _inspect(job: Conversion) -> str | None:
    """Refuse a huge workbook. Return any cell like #REF!, which would be read as empty."""
    error_cell = None
    with ZipFile(job.path) as archive:
        too_large = sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES
        for name in archive.namelist():
            if not too_large and name.startswith("xl/worksheets/"):
                sheet = archive.read(name)
                if size := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', sheet[:4096]):
                    width = sum((c - 64) * 26**power for power, c in enumerate(size[1][::-1]))
                    too_large = width * int(size[2]) > MAX_CELLS
                if b' t="e"' in sheet and (cell := re.search(rb'<c r="(\w+)"[^<>]* t="e"', sheet)):
                    error_cell = cell[1].decode()
    if too_large:
        raise BadFile(
            f"{job.path} is past the limit of 1 GB unpacked or {MAX_CELLS:,} cells a sheet. "
            "Save it as CSV."
        )
    return error_cell


def _table(job: Conversion, grid: pl.DataFrame, origin: str, error_cell: str | None) -> Rows:

    top = [
        "\t".join(" ".join((cell or "").split()) for cell in row)
        for row in grid.head(delimited.MAX_TITLE_LINES).rows()
    ]
    title, _, headers, is_known = delimited.find_header(top, job.is_known)
    if not is_known:
        return job.headers_only(headers, origin)
    if error_cell:
        raise BadFile(f"{job.path}, cell {error_cell} holds an Excel error. Correct or clear it.")
    body = grid.slice(title + 1).with_row_index()
    is_word = pl.exclude("index").str.contains(r"(?i)^(sub|grand )?total|^(count|sum|avg|min|max)$")
    totals = {
        place: cells
        for place, *cells in body.filter(pl.any_horizontal(is_word)).iter_rows()
        if delimited.is_total(cell or "" for cell in cells)
    }
    # A grouped column has its value in each group's first row, and "Subtotal" under the last.
    grouped = {
        column
        for cells in totals.values()
        for column, cell in zip(grid.columns, cells, strict=True)
        if cell == "Subtotal"
    }
    rest = [column for column in grid.columns if column not in grouped]
    is_row = pl.any_horizontal(pl.col(rest).is_not_null())
    is_total = pl.col("index").is_in(list(totals))
    body = body.select(pl.when(~is_total).then(pl.exclude("index")).name.keep()).with_columns(
        pl.when(is_row).then(pl.col(name).forward_fill()).otherwise(name) for name in grouped
    )
    plain = job.target.with_suffix(".csv")
    pl.concat([grid.slice(title, 1), body]).write_csv(plain, include_header=False, separator="\t")
    try:
        (rows,) = delimited.convert(replace(job, path=plain, encoding="utf-8"))
    finally:
        plain.unlink()
    around = len(totals) + sum(bool(line.strip()) for line in top[:title])
    return replace(rows, origin=origin, lines_left_out=rows.lines_left_out + around)
