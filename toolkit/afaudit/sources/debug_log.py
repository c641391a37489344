"""How near each governor limit came in an Apex debug log. The log itself is not kept."""

import re
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from afaudit.errors import BadFile
from afaudit.sources.formats.text import open_text

# Salesforce cuts a log at 20 MB.
MAX_CHARACTERS = 2**27
HEADERS = ("LogHash", "EntryPoint", "Namespace", "LimitName", "Used", "Max", "IsTruncated")

_STAMP = r"^\d\d:\d\d:\d\d\.\d+ \(\d+\)\|"
_UNIT = re.compile(rf"(?m){_STAMP}CODE_UNIT_STARTED\|(.*)")
_BLOCK = re.compile(rf"(?m){_STAMP}LIMIT_USAGE_FOR_NS\|\(?([\w ]+)\)?\|\s*\n((?:[ \t]+\S.*\n?)+)")
_USE = re.compile(
    r"(?m)^[ \t]+(?:Number of|Maximum) ([A-Za-z ]{1,60}): (\d{1,15}) out of (\d{1,15})"
)


def is_debug_log(start: str) -> bool:
    return bool(re.search(rf"(?m){_STAMP}[A-Z_]+", start))


def limit_rows(path: Path, logged_at: datetime, encoding: str = "utf-8") -> list[list[Any]]:
    """Rows under HEADERS, then the time. Blocks repeat and heap can fall, so each is the peak."""
    with open_text(path, encoding, "replace") as file:
        text = file.read(MAX_CHARACTERS + 1).lstrip("\ufeff")
    if len(text) > MAX_CHARACTERS:
        raise BadFile(
            f"{path} is past the limit of 128 MB for a debug log. Import logs one by one."
        )
    peaks: dict[tuple[str, str], tuple[int, int]] = {}
    for namespace, block in _BLOCK.findall(text):
        for name, used, most in _USE.findall(block):
            key = (namespace, name)
            peaks[key] = max(peaks.get(key, (0, 0)), (int(used), int(most)))
    is_cut = "*** Skipped " in text or "MAXIMUM DEBUG LOG SIZE REACHED" in text
    log = [sha256(text.encode()).hexdigest()[:32], _entry_point(text)]
    return [[*log, *key, *peak, is_cut, logged_at.isoformat()] for key, peak in peaks.items()]


def _entry_point(text: str) -> str:
    """The first unit with a name. Only a name is taken, since a signature can quote values."""
    for unit in _UNIT.findall(text):
        name = re.match(r"[\w.:/]+", unit.rpartition("|")[2].removeprefix("__sfdc_trigger/"))
        if name and name[0] != "TRIGGERS":
            return name[0][:200]
    return "(unknown)"
