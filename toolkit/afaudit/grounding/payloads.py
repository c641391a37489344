"""Parses payloads, which Salesforce writes as JSON or Python literals."""

import ast
import json
import warnings
from typing import Any


def parse(text: str, *, strict: bool = True) -> Any:
    """Return the text's dict or list, or None. Unless `strict`, strings may span lines."""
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
