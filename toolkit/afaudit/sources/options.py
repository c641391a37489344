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
    # The date for undated rows. It defaults to when the file was saved.
    as_of: datetime | None = None
    # The org to keep when an export has several.
    org_id: str | None = None
