"""Users' own read-only queries."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
lazy import polars as pl

from afaudit.database import Row
from afaudit.errors import BadQuery
from afaudit.settings import Settings
from afaudit.store.access import reading
from afaudit.store.faults import is_damage
from afaudit.store.views import VIEWS


def frame(path: Path, settings: Settings, statement: str, values: Row) -> pl.DataFrame:
    with _answer(path, settings, statement, values) as relation:
        for name, uses in Counter(relation.columns).items():
            if uses > 1:
                raise BadQuery(f"Two columns are named {name!r}. Rename one with AS.")
        try:
            return pl.DataFrame(relation)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError) as error:
            raise BadQuery(
                f"The result does not fit a frame: {error}\nCast any unusual column to varchar."
            ) from None


def rows(
    path: Path, settings: Settings, statement: str, values: Row
) -> tuple[list[str], list[Any]]:
    with _answer(path, settings, statement, values) as relation:
        return relation.columns, relation.fetchall()


@contextmanager
def _answer(
    path: Path, settings: Settings, text: str, values: Row
) -> Iterator[duckdb.DuckDBPyRelation]:
    with reading(path, settings) as database:
        try:
            relation = database.connection.sql(text, params=values or None)
            if relation is None:
                raise BadQuery("That is not a query. The store can only be read, with SELECT.")
            yield relation
        except duckdb.Error as error:
            if is_damage(error):
                raise
            raise BadQuery(
                f"{error}\nQueries are read-only, and can use these views: {', '.join(VIEWS)}."
            ) from None
