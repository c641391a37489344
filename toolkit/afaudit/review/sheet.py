"""The sample as a spreadsheet, and labels read back from one. Every cell is text."""

import csv
import os
import re
from collections.abc import Sequence
from getpass import getuser
from io import BytesIO, StringIO
from pathlib import Path

import polars as pl
lazy import fastexcel
lazy from charset_normalizer import from_bytes
lazy from xlsxwriter import Workbook

from afaudit.errors import BadFile, suggest
from afaudit.review.labels import LABELS, Item, Label
from afaudit.sources.formats.delimited import MAX_TITLE_LINES, find_header

# Column and width. The detector's verdict is left out, so that it cannot sway anyone.
COLUMNS = {
    "response_id": 12,
    "agent": 16,
    "question": 28,
    "response": 45,
    "claims_and_nearest_evidence": 60,
    "label": 14,
    "reviewer": 14,
    "note": 20,
    "all_evidence": 90,
}
MAX_CELL_CHARACTERS = 32_000
CUT = "\n[Cut to fit a cell. The review notebook shows all of it.]"
# What Excel writes for CSV UTF-8, for Unicode text, and on Western Windows for plain CSV.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# A second opinion has this for a name, or it could be saved over the first under the same login.
UNNAMED = "(your name)"
OTHER_WORDS = {"yes": "grounded", "true": "grounded", "no": "ungrounded", "false": "ungrounded"}


def check_target(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise BadFile(f"{path} must end in .xlsx or .csv.")
    if path.exists():
        raise BadFile(
            f"{path} exists and may hold labels. Read them in first, or use another --out."
        )


def write_sheet(items: Sequence[Item], path: Path, reviewer: str = "") -> None:
    rows = [list(COLUMNS), *(list(map(_fitted, _cells(item, reviewer))) for item in items)]
    content = _xlsx(rows) if path.suffix.lower() == ".xlsx" else _csv(rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    # It holds customers' words, so like the store it is for its owner alone.
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def _cells(item: Item, reviewer: str) -> list[str]:
    case = item.case
    claims = "\n\n".join(
        f"{claim.text}\n  evidence: {claim.evidence or '(none)'}"
        for claim in item.assessment.claims
    )
    # The prompt is by far the longest, so it goes last and is what a cut takes.
    sources = sorted(case.sources, key=lambda source: source.origin == "prompt")
    evidence = "\n\n".join(f"[{item.heading(source)}] {source.text}" for source in sources)
    return [
        item.response_id,
        item.agent,
        case.question,
        case.response,
        claims,
        "",
        reviewer,
        "",
        evidence,
    ]


def _fitted(text: str) -> str:
    return text if len(text) <= MAX_CELL_CHARACTERS else text[:MAX_CELL_CHARACTERS] + CUT


def _xlsx(rows: list[list[str]]) -> bytes:

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet, guide = book.add_worksheet("Responses"), book.add_worksheet("Labels")
        # The text format also keeps a cell as text after someone edits it.
        plain = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        bold = book.add_format({"bold": True})
        for column, width in enumerate(COLUMNS.values()):
            sheet.set_column(column, column, width, plain)
        for number, row in enumerate(rows):
            sheet.set_row(number, 130 if number else None)
            for column, text in enumerate(row):
                sheet.write_string(number, column, text, plain if number else bold)
        column = list(COLUMNS).index("label")
        sheet.data_validation(
            1, column, len(rows), column, {"validate": "list", "source": [*LABELS]}
        )
        sheet.freeze_panes(1, 0)
        guide.set_column(0, 1, 45)
        for number, pair in enumerate(LABELS.items()):
            guide.write_row(number, 0, pair)
    return content.getvalue()


def _csv(rows: list[list[str]]) -> bytes:
    """A spreadsheet would run a cell that starts like a formula, so an apostrophe goes first."""
    content = StringIO()
    defused = ([re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", text) for text in row] for row in rows)
    csv.writer(content, quoting=csv.QUOTE_ALL).writerows(defused)
    return content.getvalue().encode("utf-8-sig")


def read_labels(path: Path, reviewer: str | None) -> list[Label]:
    """Rows with no label are passed over."""
    table, title = _read_table(path)
    headers = [_word(header) or header for header in table.columns]
    if len(set(headers)) < len(headers):
        raise BadFile(f"{path} has two columns of one name. Keep one.")
    table.columns = headers
    if lacking := {"response_id", "label"} - set(table.columns):
        raise BadFile(f"{path} has no {' or '.join(sorted(lacking))} column in its first row.")
    labels: dict[tuple[str, str], Label] = {}
    rows, reviewer = table.fill_null("").to_dicts(), (reviewer or "").strip()
    names = {row.get("reviewer", "").strip().lower() for row in rows if _word(row["label"])}
    # One name throughout is a copy of someone's sheet. Any other mix could be either's work.
    if reviewer and len(names) > 1 and names - {"", UNNAMED, reviewer.lower()}:
        raise BadFile(
            f"{path} names others in some rows, so it is not clear which are {reviewer}'s. "
            "Fill in its reviewer column and leave out --reviewer, or clear that column. Nothing "
            "was saved."
        )
    if UNNAMED in names and not reviewer:
        raise BadFile(f"{path} is a second opinion. Say whose with --reviewer. Nothing was saved.")
    for number, row in enumerate(rows, start=title + 2):
        if not (word := _word(row["label"])):
            continue
        if (word := OTHER_WORDS.get(word, word)) not in LABELS:
            remedy = suggest(word, LABELS)
            raise BadFile(
                f"{path}, row {number}: {row['label']!r} is not a label. {remedy} Nothing was "
                "saved."
            )
        who = reviewer or row.get("reviewer", "").strip() or getuser()
        label = Label(
            row["response_id"].strip().removeprefix("'"), who, word, row.get("note") or None
        )
        if labels.setdefault((label.response_id, who.lower()), label).label != word:
            raise BadFile(
                f"{path}, row {number}: {who} gave this response another label above. Keep one."
            )
    if not labels:
        raise BadFile(f"{path} has no labels. Fill its label column with: {', '.join(LABELS)}.")
    return list(labels.values())


def _word(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().rstrip(".").lower())


def _read_table(path: Path) -> tuple[pl.DataFrame, int]:
    """The table, and how many lines stand above its header."""
    try:
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            book = fastexcel.read_excel(path.read_bytes())
            return book.load_sheet(0, dtypes="string").to_polars(), 0
        decoded = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1).best()
        text = StringIO(str(decoded or ""), newline=None).read()
        lines = text.split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES]
        title, separator, *_ = find_header(lines, lambda cells: "response_id" in map(_word, cells))
        table = pl.read_csv(
            text.encode(), separator=separator, skip_lines=title, infer_schema=False
        )
        return table, title
    except fastexcel.FastExcelError, pl.exceptions.PolarsError:
        raise BadFile(f"Cannot read {path}. Save it as .xlsx, or as CSV in UTF-8.") from None
