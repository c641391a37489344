"""Text for a terminal."""

import re
from collections.abc import Iterable, Sequence

# Customers' text must not be able to move the cursor or reverse the line.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def grid(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [
        [printable(" ".join(("" if cell is None else str(cell)).split())) for cell in row]
        for row in (header, *rows)
    ]
    widths = [min(max(map(len, column)), 60) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines
    )


def markdown_text(text: str) -> str:
    """On one line, with nothing that Markdown would read as markup."""
    return re.sub(r"([\\`*_\[\]<>|~&!#$])", r"\\\1", " ".join(printable(text).split()))
