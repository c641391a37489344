"""Salesforce writes a payload as JSON or as a Python literal."""

import ast
import json
import warnings
from typing import Any


def parse(text: str, *, strict: bool = True) -> Any:
    """The dict or list that the text spells, or None. Unless `strict`, strings may span lines."""
    text = text.strip()
    if text[:1] not in ("{", "[") or text[-1] not in "}]":
        return None
    try:
        return json.loads(text, strict=strict)
    except ValueError, RecursionError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError:
        return None
