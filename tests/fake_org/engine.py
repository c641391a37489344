"""Runs Data 360 SQL on Tableau Hyper, which speaks the same dialect."""

import threading

import tableauhyperapi as hyper

from tests.fake_org.columns import kind_of

TYPES = {"TEXT": "Varchar", "INT": "Integer", "TIMESTAMP_TZ": "TimestampTZ"}


class Engine:
    def __init__(self, folder):
        self.folder, self.lock, self.spaces = folder, threading.Lock(), {}
        self.process = hyper.HyperProcess(
            hyper.Telemetry.DO_NOT_SEND_USAGE_DATA_TO_TABLEAU, parameters={"log_config": ""}
        )

    def close(self):
        with self.lock:
            for connection, _ in self.spaces.values():
                connection.close()
            self.process.close()

    def run(self, space, tables, sql):
        with self.lock, self.load(space, tables).execute_query(sql) as result:
            metadata = [describe(column) for column in result.schema.columns]
            return metadata, [[to_json(value) for value in row] for row in result]

    def load(self, space, tables):
        """Load at query time, and only what changed, so that a reset costs nothing."""
        if space not in self.spaces:
            path = self.folder / f"{len(self.spaces)}.hyper"
            connection = hyper.Connection(self.process.endpoint, path, hyper.CreateMode.CREATE)
            connection.execute_command("SET time_zone = 'UTC'")
            self.spaces[space] = connection, {}
        connection, loaded = self.spaces[space]
        for name in [name for name in loaded if loaded[name] is not tables.get(name)]:
            connection.execute_command(f"DROP TABLE {hyper.escape_name(name)}")
            del loaded[name]
        for name in tables.keys() - loaded.keys():
            path = self.folder / "table.parquet"
            tables[name].write_parquet(path)
            columns = ", ".join(cast(column) for column in tables[name])
            connection.execute_command(
                f"CREATE TABLE {hyper.escape_name(name)} AS SELECT {columns} "
                f"FROM external({hyper.escape_string_literal(str(path))})"
            )
            loaded[name] = tables[name]
        return connection


def cast(column):
    is_time = "timestamp" in column.name.lower() or kind_of(column) == "datetime"
    name = hyper.escape_name(column.name)
    return f"{name}::{'timestamptz' if is_time else 'text'} AS {name}"


def describe(column):
    tag = column.type.tag.name
    kind = TYPES.get(tag, tag.title().replace("_", ""))
    return {"name": column.name.unescaped, "type": kind, "nullable": True}


def to_json(value):
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, hyper.Timestamp):
        return value.to_datetime().isoformat(timespec="milliseconds")
    return float(value) if hasattr(value, "as_integer_ratio") else str(value)
