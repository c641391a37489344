"""The one way to reach DuckDB, and to run the SQL in `queries/`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import duckdb
lazy import polars as pl

type Row = dict[str, Any]

QUERIES = Path(str(files("afaudit.queries")))
MEMORY_LIMIT = "4GB"

# Parsing is a fair part of a small load, and a sync runs the same scripts many times.
_PARSED: dict[str, list[duckdb.Statement]] = {}


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


@cache
def query(name: str, /, **fragments: str) -> str:
    """The text of `queries/<name>.sql`. Fragments fill in identifiers, never values."""
    text = (QUERIES / f"{name}.sql").read_text(encoding="utf-8")
    return text.format(**fragments) if fragments else text


def has_query(name: str) -> bool:
    return (QUERIES / f"{name}.sql").exists()


@cache
def relations() -> dict[str, str]:
    """The query of each shared relation, by the name of the table, view or macro that it makes."""
    found = (*QUERIES.glob("shared/*.sql"), *QUERIES.glob("audits/*/relations/*.sql"))
    return {file.stem: file.relative_to(QUERIES).with_suffix("").as_posix() for file in found}


@cache
def needs(script: str) -> list[str]:
    """The relations that a script names in its `-- Needs:` lines."""
    return " ".join(re.findall(r"(?m)^-- Needs: (.*)", script)).replace(",", " ").split()


class Database:
    """A connection whose calls take a script and bind `$name` from keyword arguments.

    The relations that a script needs are built first, once, with the same arguments.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self._remembered: dict[object, Any] = {}

    def once[Value](self, key: object, compute: Callable[[], Value]) -> Value:
        """Compute a value, or return the one that was computed under this key."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return cast("Value", self._remembered[key])

    def switch_to(self, context: object, start: Callable[[], None]) -> None:
        """Forget all that was built or computed for another context, and start this one."""
        if self._remembered.get("context") is not context:
            self._remembered = {"context": context}
            start()

    def run(self, script: str, /, **values: object) -> None:
        self.tuples(script, **values)

    def rows(self, script: str, /, **values: object) -> list[Row]:
        """The result of the script's last statement."""
        found = self.tuples(script, **values)
        names = [column[0] for column in self.connection.description or ()]
        return [dict(zip(names, row, strict=True)) for row in found]

    def tuples(self, script: str, /, **values: object) -> list[tuple[Any, ...]]:
        return self.connection.execute(*self._run_up_to_last(script, values)).fetchall()

    def stream(self, script: str, /, **values: object) -> Iterator[tuple[Any, ...]]:
        """The same without holding them all. Run nothing else until the last."""
        self.connection.execute(*self._run_up_to_last(script, values))
        while rows := self.connection.fetchmany(2048):
            yield from rows

    def row(self, script: str, /, **values: object) -> Row:
        (only,) = self.rows(script, **values)
        return only

    def frame(self, script: str, /, **values: object) -> pl.DataFrame:
        statement, bound = self._run_up_to_last(script, values)
        return pl.DataFrame(self.connection.sql(statement, params=bound))

    @contextmanager
    def transaction(self, *, is_kept: bool = True) -> Iterator[None]:
        self.connection.begin()
        try:
            yield
        except BaseException:
            self._roll_back()
            raise
        (self.connection.commit if is_kept else self._roll_back)()

    def _roll_back(self) -> None:
        self.connection.rollback()
        self._remembered = {}

    def _run_up_to_last(
        self, script: str, values: dict[str, object]
    ) -> tuple[duckdb.Statement, Row]:
        for name in needs(script):
            self.once(relations()[name], partial(self.run, query(relations()[name]), **values))
        if script not in _PARSED:
            _PARSED[script] = self.connection.extract_statements(script)
        *leading, last = (
            (statement, {name: values[name] for name in statement.named_parameters})
            for statement in _PARSED[script]
        )
        for statement, bound in leading:
            self.connection.execute(statement, bound).fetchall()
        return last


@contextmanager
def connect(
    path: Path | None = None, *, read_only: bool = False, spill: Path | None = None
) -> Iterator[Database]:
    """A connection to a file, or to memory, that works in UTC and never downloads code."""
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": MEMORY_LIMIT,
        "python_enable_replacements": False,
    }
    if spill:
        config["temp_directory"] = str(spill)
    target = str(path.absolute()) if path else ":memory:"
    with duckdb.connect(target, read_only=read_only, config=config) as connection:
        database = Database(connection)
        # The bar would be drawn among our output. Under Jupyter without ipywidgets there is none,
        # and DuckDB refuses even to turn it off.
        if database.row(query("connect"))["has_progress_bar"]:
            database.run("set enable_progress_bar = false")
        yield database
