"""Infers the type of a column of strings."""

TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)"
PATTERNS = {"datetime": TIME, "boolean": "true|false", "int": r"0|-?[1-9]\d{0,17}"}


def kind_of(column):
    """The describe type, or None when the column has no values to tell it by."""
    values = column.drop_nulls()
    if values.is_empty():
        return None
    for kind, pattern in PATTERNS.items():
        if values.str.contains(f"^(?:{pattern})$").all():
            return "string" if kind == "int" and "Id" in column.name else kind
    return "string"
