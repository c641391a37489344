"""A strict subset of SOQL, evaluated on a typed polars frame."""

import operator
import re
from datetime import UTC, datetime

import polars as pl

from tests.fake_org.columns import TIME
from tests.fake_org.server import Refusal

NAME = r"[A-Za-z][\w.]*"
STRING = r"""'(?:[^'\\]|\\['"\\nrt])*'"""
STATEMENT = (
    rf"\s*SELECT\s+(?P<fields>count\(\)|{NAME}(?:\s*,\s*{NAME})*)\s+FROM\s+(?P<object>\w+)"
    rf"(?:\s+WHERE\b(?P<where>(?:{STRING}|[^'])+?))?"
    r"(?:\s+ORDER\s+BY\s+(?P<order>[\w.,\s]+?))?(?:\s+LIMIT\s+(?P<limit>\d+))?\s*"
)
SORT_KEY = rf"\s*({NAME})(?:\s+(?:ASC|(DESC)))?(?:\s+NULLS\s+(?:FIRST|(LAST)))?\s*"
OPERATORS = {"=": pl.Expr.eq_missing, "!=": pl.Expr.ne_missing}  # null is an ordinary value
OPERATORS |= {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def malformed(text):
    return Refusal(400, "MALFORMED_QUERY", f"unexpected token: {text}")


def parse(text, pattern=STATEMENT):
    if found := re.fullmatch(pattern, text, re.I):
        return found
    raise malformed(text)


class Query:
    def __init__(self, statement, frame):
        self.statement, self.frame = statement, frame
        self.tokens = re.findall(rf"{STRING}|{TIME}|-?[\w.]+|[!<>]=|\S", statement["where"] or "")
        self.filters = []  # (field, operator, literal) as written

    def run(self):
        """The matching rows, and the selected fields (none for count())."""
        statement, frame, fields = self.statement, self.frame, []
        if statement["fields"].lower() != "count()":
            fields = [self.field(name.strip()) for name in statement["fields"].split(",")]
        if len(set(fields)) < len(fields):
            raise Refusal(400, "MALFORMED_QUERY", "duplicate field selected")
        if statement["where"]:
            frame = frame.filter(self.condition())
            if self.tokens:
                raise malformed(self.tokens[0])
        if statement["order"]:
            keys = [parse(key, SORT_KEY) for key in statement["order"].split(",")]
            frame = frame.sort(
                [self.comparable(self.field(key[1])) for key in keys],
                descending=[bool(key[2]) for key in keys],
                nulls_last=[bool(key[3]) for key in keys],
                maintain_order=True,
            )
        return frame.head(int(statement["limit"] or frame.height)), fields

    def field(self, name):
        for column in self.frame.columns:
            if column.lower() == name.lower():
                return column
        entity = self.statement["object"]
        raise Refusal(400, "INVALID_FIELD", f"No such column '{name}' on entity '{entity}'.")

    def comparable(self, name):
        """Text compares in any case, but IDs do not."""
        folds = self.frame.schema[name] == pl.String and not name.endswith("Id")
        return pl.col(name).str.to_lowercase() if folds else pl.col(name)

    def take(self, pattern=".+"):
        return parse(self.tokens.pop(0) if self.tokens else "", f"(?s:{pattern})")[0]

    def accept(self, word):
        return bool(self.tokens) and self.tokens[0].upper() == word and self.take()

    def condition(self):
        # SOQL has no precedence: AND and OR may be mixed only through parentheses.
        terms = [self.term()]
        word = "OR" if self.tokens and self.tokens[0].upper() == "OR" else "AND"
        while self.accept(word):
            terms.append(self.term())
        return pl.any_horizontal(terms) if word == "OR" else pl.all_horizontal(terms)

    def term(self):
        if self.accept("("):
            inner = self.condition()
            self.take(r"\)")
            return inner
        name, sign = self.take(NAME), self.take("[!<>]?=|<|>|IN").upper()
        name = self.field(name)
        if sign != "IN":
            return self.compare(name, sign, self.take())
        self.take(r"\(")
        terms = [self.compare(name, "=", self.take())]
        while self.accept(","):
            terms.append(self.compare(name, "=", self.take()))
        self.take(r"\)")
        return pl.any_horizontal(terms)

    def compare(self, name, sign, token):
        self.filters.append((name, sign, token))
        value, dtype = literal(token), self.frame.schema[name]
        if value is None and sign in ("=", "!="):
            return pl.col(name).is_null() == (sign == "=")
        if dtype == pl.Null:  # no values, so no type to hold the literal to
            return pl.col(name).is_null() & (sign == "!=")
        if type(value) is not dtype.to_python():
            message = f"value of filter criterion for field '{name}' is of the wrong type"
            raise Refusal(400, "INVALID_FIELD", message)
        if isinstance(value, str) and not name.endswith("Id"):
            value = value.lower()
        return OPERATORS[sign](self.comparable(name), pl.lit(value))


def literal(token):
    words, escapes = {"null": None, "true": True, "false": False}, {"n": "\n", "r": "\r", "t": "\t"}
    if token.lower() in words:
        return words[token.lower()]
    if re.fullmatch(STRING, token):
        return re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[1]), token[1:-1])
    try:
        if re.fullmatch(TIME, token) and not re.search(r"\.\d{4}", token):
            return datetime.fromisoformat(token).astimezone(UTC)
        return int(token)
    except ValueError:
        raise malformed(token) from None
