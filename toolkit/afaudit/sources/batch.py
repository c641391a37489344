"""What every source hands to the store."""

from dataclasses import dataclass
from pathlib import Path

from afaudit.tables import Table, spelled


@dataclass(frozen=True)
class Batch:
    """Rows of one table in Salesforce's own shape, as a Parquet file."""

    table: Table
    path: Path
    # What to call the rows in a message: the file that the user gave, or the query.
    origin: str
    # Each column's header and DuckDB type.
    schema: tuple[tuple[str, str], ...]
    row_count: int
    # The zone of times that are written without one.
    timezone: str | None = None
    # Whether the transport wrote free text with HTML entities.
    is_escaped: bool = False

    @property
    def headers(self) -> list[str]:
        return [header for header, _ in self.schema]

    def blind_spots(self) -> list[str]:
        """What the figures cannot show, because these rows came without a column."""
        return [
            f"{self.origin} has no {column.spellings.split('|')[0]} column, so it cannot show "
            f"{column.needed_for}. Import it again with that column."
            for column in self.table.columns
            if column.needed_for and not spelled(column.spellings, self.headers)
        ]
