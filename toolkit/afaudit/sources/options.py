"""Import options for what a file cannot say about itself."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

type DateOrder = Literal["dmy", "mdy"]
type DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class Options:
    timezone: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    # The date of what carries none. Without it, that is when the file was saved.
    as_of: datetime | None = None
    # Of an export with several orgs' rows, the org to keep.
    org_id: str | None = None
