"""Reads governor limit usage from an Apex debug log. The log is not kept."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from afaudit.errors import BadFile
from afaudit.sources.formats.text import open_text

# Salesforce cuts a log at 20 MB.
MAX_CHARACTERS = 2**27
SYNCHRONOUS_CPU_MS = 10_000
HEADERS = ("LogHash", "EntryPoint", "Namespace", "LimitName", "Used", "Max", "IsTruncated")

# Flows and single statements have their own names for the limits. Others are no longer enforced.
LIMIT_NAMES = {
    **{"SOQL": "SOQL queries", "SOSL": "SOSL queries", "DML": "DML statements"},
    **{"SOQL_ROWS": "query rows", "SOQL query rows": "query rows", "DML_ROWS": "DML rows"},
    **{"CPU time in ms": "CPU time", "ms CPU time": "CPU time", "Heap size in bytes": "heap size"},
    **{"Callouts": "callouts", "Email invocations": "Email Invocations"},
    **{"Future calls": "future calls", "Jobs in queue": "queueable jobs added to the queue"},
    "Push notifications": "Mobile Apex push calls",
}

_STAMP = r"(?m)^\d\d:\d\d:\d\d\.\d+ \(\d+\)\|"
_FIGURES = r"(\d{1,15}) out of (\d{1,15})"
_UNIT = re.compile(rf"{_STAMP}CODE_UNIT_STARTED\|(.*)")
_BLOCK = re.compile(
    rf"{_STAMP}LIMIT_USAGE_FOR_NS\|\(?([\w ]+)\)?\|\s*\n((?:\s*(?:Number of|Maximum) .*\n?)+)"
)
_BLOCK_USE = re.compile(rf"(?:Number of|Maximum) ([A-Za-z ]{{1,60}}): {_FIGURES}")
_FLOW_USE = re.compile(
    rf"{_STAMP}FLOW_\w+_LIMIT_USAGE\|(?:\d+ )?([A-Za-z ]{{1,60}})(?::|, total) {_FIGURES}"
)
_STATEMENT_USE = re.compile(
    rf"{_STAMP}LIMIT_USAGE\|[^|\n]*\|((?:SOQL|SOSL|DML)(?:_ROWS)?)\|(\d{{1,15}})\|(\d{{1,15}})"
)
_EXCEEDED = re.compile(
    rf"{_STAMP}FATAL_ERROR\|System\.LimitException: (?:(\w+):)?"
    r"(?:Too many |Apex )([A-Za-z ]{1,60}?)(?: limit exceeded| too large)?(?:: (\d{1,15}))?\s*$"
)
# The platform's own units, which start before the code that they run.
_WRAPPER = re.compile(
    r"TRIGGERS|DuplicateDetector|Validation:.*"
    r"|((Future|Queueable)Handler|\w*BatchApex\w*(Handler|Worker))\b.*"
)
# A Lightning action, a Visualforce remote action or page, and then any other unit.
_NAMES = (
    re.compile(r"apex://([\w.]+)/ACTION\$(\w+)"),
    re.compile(r"(?:\w+\.)?VFRemote: ([\w.]+) invoke\((\w+)\)"),
    re.compile(r"VF: (/apex/\w+)"),
    re.compile(r"(?:__sfdc_trigger/)?([\w.:/]+)"),
)


def is_debug_log(start: str) -> bool:
    return bool(re.search(rf"{_STAMP}[A-Z_]+", start))


def limit_rows(path: Path, logged_at: datetime, encoding: str | None = None) -> list[list[Any]]:
    """Return each limit's peak usage as a row of HEADERS plus the time."""
    with open_text(path, encoding, "replace") as file:
        text = file.read(MAX_CHARACTERS + 1).removeprefix("\ufeff")
    if len(text) > MAX_CHARACTERS:
        raise BadFile(
            f"{path} is past the limit of 128 MB for a debug log. Import logs one by one."
        )
    uses: dict[tuple[str, str], set[tuple[int, int]]] = defaultdict(set)
    for namespace, block in _BLOCK.findall(text):
        for name, used, most in _BLOCK_USE.findall(block):
            uses[namespace, name].add((int(used), int(most)))
    # Flows and statements name no namespace, so they count where no block shows as much.
    in_blocks: Counter[str] = Counter()
    for (_, name), figures in uses.items():
        in_blocks[name] = max(in_blocks[name], max(figures)[0])
    for name, used, most in {*_FLOW_USE.findall(text), *_STATEMENT_USE.findall(text)}:
        name = LIMIT_NAMES.get(name, name)
        if name not in in_blocks or int(used) > in_blocks[name]:
            uses["default", name].add((int(used), int(most)))
    # A transaction that dies on a limit often logs less than it used, or nothing.
    for namespace, name, figure in _EXCEEDED.findall(text):
        figures = uses[namespace or "default", name]
        most = min((most for _, most in figures), default=0)
        most = most or (int(figure) - 1 if figure else SYNCHRONOUS_CPU_MS)
        figures.add((int(figure or most), most))
    is_cut = "*** Skipped " in text or "MAXIMUM DEBUG LOG SIZE REACHED" in text
    log = [sha256(text.encode()).hexdigest()[:32], _entry_point(text)]
    return [
        [*log, *key, *max(figures, key=_share), is_cut, logged_at.isoformat()]
        for key, figures in sorted(uses.items())
    ]


def _share(figures: tuple[int, int]) -> tuple[float, int]:
    """Rank usage by its share of the limit. The lower limit wins a tie."""
    used, most = figures
    return used / most if most else 0, -most


def _entry_point(text: str) -> str:
    """Name the first unit that is no wrapper. Its signature can quote values, so is cut."""
    for line in _UNIT.findall(text):
        unit = line.rpartition("|")[2].strip()
        found = next(filter(None, (pattern.match(unit) for pattern in _NAMES)), None)
        if found and not _WRAPPER.fullmatch(unit):
            return ".".join(found.groups())[:200]
    return "(unknown)"
