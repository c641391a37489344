"""Collects simulated rows and gives them Salesforce's column names, ids and time format."""

from collections import defaultdict
from random import Random
from string import ascii_lowercase, digits

import polars as pl

from afaudit.tables import TABLES
from afaudit.tables.declaration import MODIFIED_AT

SIMULATED_ORG_ID = "00DSIMULATED000"


class Rows:
    def __init__(self, random: Random) -> None:
        self.random = random
        self._rows: dict[str, list[dict[str, object]]] = defaultdict(list)

    def drawing_from(self, random: Random) -> Rows:
        """Return a writer that adds to the same tables with other random numbers."""
        other = Rows(random)
        other._rows = self._rows
        return other

    def uuid(self) -> str:
        text = f"{self.random.getrandbits(128):032x}"
        return f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}"

    def record_id(self, prefix: str) -> str:
        """Make an 18-character id. Only the prefix has capitals to affect the suffix."""
        capitals = sum(1 << place for place, letter in enumerate(prefix) if letter.isupper())
        body = "".join(self.random.choices(ascii_lowercase + digits, k=12))
        return f"{prefix}{body}{'ABCDEFGH'[capitals]}AA"

    def add(self, table: str, /, **values: object) -> None:
        """Add a row under the store's column names, with times in epoch seconds."""
        self._rows[table].append(values)

    def add_record(self, table: str, prefix: str, /, **values: object) -> None:
        self.add(table, id=self.record_id(prefix), **values)

    def frames(self) -> dict[str, pl.DataFrame]:
        """Return text tables by API name. A few rows repeat, as they do in an org."""
        return {TABLES[name].api_name: self._frame(name) for name in self._rows}

    def _frame(self, name: str) -> pl.DataFrame:
        table, rows = TABLES[name], self._rows[name]
        rows = rows + self.random.sample(rows, len(rows) // 100)
        schema = {
            col.name: pl.Float64 if col.kind == "time" else pl.String for col in table.columns
        }
        written = set().union(*rows)
        columns = []
        for column in table.columns:
            # The org's object may lack these columns. Any other is present, even if all null.
            if column.name not in written and (column == MODIFIED_AT or column.is_computed):
                continue
            value = pl.col(column.name)
            if column.kind == "time":
                instant = (value * 1000).cast(pl.Int64).cast(pl.Datetime("ms"))
                value = instant.dt.strftime("%Y-%m-%dT%H:%M:%S%.3fZ")
            elif column.kind == "org_id":
                value = pl.lit(SIMULATED_ORG_ID)
            columns.append(value.alias(table.api_column(column)))
        return pl.DataFrame(rows, schema=schema).select(columns)
