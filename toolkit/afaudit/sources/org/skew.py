"""Counts children per parent in the org, exporting only if a count cannot finish."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import batched
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from afaudit.errors import OrgError, OrgHalt, QueryTimeout, Refused
from afaudit.settings.targets import Skew
from afaudit.sources.batch import write_rows
from afaudit.sources.org import bulk
from afaudit.sources.org.client import Client
from afaudit.sources.org.core import soql
from afaudit.sources.org.reader import Census, Reader, Window
from afaudit.sources.records import NO_PARENTS, STANDARD_OBJECTS
from afaudit.tables.derived import ANY_FIELD, PARENT_COUNTS, REFUSED_FIELD

HEADERS = [column.spellings for column in PARENT_COUNTS.columns[1:]]
# An aggregate cannot page, so a reply with this many groups may have been cut.
MOST_GROUPS = 2000
# Each timeout costs the org two minutes. Past this many, one export is cheaper.
MOST_TIMEOUTS = 40
MOST_PLANS, NAMES_PER_CALL = 20, 150
ID_DIGITS = digits + ascii_uppercase + ascii_lowercase


class SkewReader(Reader):
    """Counts each lookup of each large object, at most once a day."""

    retention = timedelta(0)

    def __init__(self, client: Client, settings: Skew) -> None:
        super().__init__(PARENT_COUNTS, PARENT_COUNTS.salesforce_name, HEADERS)
        self.client, self.settings, self.cursor = client, settings, None
        self.kept_above = min(settings.context_cap, settings.most_children)

    def statement(self, window: Window) -> str:
        return self._aggregate("<each large object>", "<each lookup>")

    def oldest(self) -> None:
        return None

    def census(self) -> Census:
        return Census(len(self._sizes()), None)

    def read(self, window: Window, scratch: Path) -> Iterator[Path]:
        now, target, small = datetime.now(UTC), scratch / "chunk.parquet", []
        failure: OrgError | None = None
        for name, size in sorted(self._sizes().items()):
            if (key := f"{name} {now:%F} {self.kept_above}") in self.known_files:
                continue
            # The sizes are approximate, so only what is far below the threshold is skipped.
            if size < self.settings.most_children / 2 and name not in self.settings.objects:
                small.append([name, ANY_FIELD, None, None, None, size, None, size, now.isoformat()])
                self.new_files.append(key)
                continue
            try:
                rows = self._count_object(name, size, scratch)
            except OrgHalt:
                raise
            except OrgError as error:
                # The sync fails, but not before the other objects have been counted.
                failure = error
                continue
            if rows:
                yield write_rows(HEADERS, [[*row, now.isoformat()] for row in rows], target)
            # An object that was refused outright costs little to try again at the next sync.
            if [row[1] for row in rows] != [REFUSED_FIELD]:
                self.new_files.append(key)
        if small:
            yield write_rows(HEADERS, small, target)
        if failure:
            raise failure

    def _count_object(self, name: str, size: int, scratch: Path) -> list[list[Any]]:
        """Count each lookup. Some objects, such as ContentDocumentLink, refuse."""
        rows: list[list[Any]] = []
        refusal = None
        try:
            lookups = self._lookups(name)
        except Refused as error:
            lookups, refusal = [], error
        for lookup in lookups:
            try:
                rows += list(self._count(name, lookup, size, scratch))
            except Refused as error:
                refusal = error
        if refusal:
            self.notes.append(f"{name} could not be counted ({refusal.code}).")
            rows.append([name, REFUSED_FIELD, None, None, None, size, None, 0])
        return rows

    def _sizes(self) -> dict[str, int]:
        """Return the record count of each visible object that is not empty."""
        names = {*STANDARD_OBJECTS.values()}
        with suppress(Refused):
            children = self.client.get("sobjects/Account/describe")["childRelationships"]
            names |= {child["childSObject"] for child in children if child.get("relationshipName")}
        with suppress(Refused):
            sobjects = self.client.get("sobjects")["sobjects"]
            names |= {sobject["name"] for sobject in sobjects if sobject["name"].endswith("__c")}
        wanted = sorted((names - {*self.settings.ignore}) | {*self.settings.objects})
        sizes = dict.fromkeys(self.settings.objects, 0)
        for batch in batched(wanted, NAMES_PER_CALL, strict=False):
            reply = self.client.get("limits/recordCount", sObjects=",".join(batch))
            sizes |= {sobject["name"]: sobject["count"] for sobject in reply["sObjects"]}
        return sizes

    def _lookups(self, name: str) -> list[dict[str, Any]]:
        described = self.client.get(f"sobjects/{name}/describe")
        return [
            field
            for field in described["fields"]
            if described["queryable"]
            and field["type"] == "reference"
            and field["name"].lower() not in NO_PARENTS
        ]

    def _count(
        self, name: str, lookup: dict[str, Any], size: int, scratch: Path
    ) -> Iterator[list[Any]]:
        field, counts = lookup["name"], None
        if lookup.get("groupable") and lookup.get("filterable"):
            with suppress(QueryTimeout, Refused):
                counts = self._bisect(name, field)
        if counts is None:
            counts = bulk.count_values(self.client, name, field, self.kept_above, scratch)
        for place, (parent, children) in enumerate(counts.most_common()):
            is_planned = place < MOST_PLANS and children > self.settings.most_children
            cost = self._cost(name, field, parent) if is_planned else None
            yield [name, field, parent, children, cost, None, None, None]
        yield [name, field, None, None, None, max(size, counts.total()), None, self.kept_above]

    def _bisect(self, name: str, field: str) -> Counter[str]:
        """Count by ranges of parent id, halving any that times out or overflows."""
        counts: Counter[str] = Counter()
        slices, timeouts = [("", "")], 0
        while slices:
            start, end = slices.pop()
            bounds = (start and f"{field} >= '{start}'", end and f"{field} < '{end}'")
            try:
                groups = self.client.get("query", q=self._aggregate(name, field, bounds))["records"]
            except QueryTimeout:
                timeouts += 1
                first = self._extreme(name, field, bounds, "ASC")
                last = self._extreme(name, field, bounds, "DESC")
                if timeouts > MOST_TIMEOUTS or first == last:
                    raise
                middle = _midpoint(first, last)
            else:
                if len(groups) < MOST_GROUPS:
                    counts.update({group[field]: group["expr0"] for group in groups})
                    continue
                middle = _checked(sorted(group[field] for group in groups)[MOST_GROUPS // 2])
            slices += [(middle, end), (start, middle)]
        return counts

    def _aggregate(self, name: str, field: str, bounds: Sequence[str] = ()) -> str:
        tail = f"GROUP BY {field} HAVING COUNT(Id) > {self.kept_above} LIMIT {MOST_GROUPS}"
        return soql([field, "COUNT(Id)"], name, f"{field} != null", *bounds, tail=tail)

    def _extreme(self, name: str, field: str, bounds: Sequence[str], order: str) -> str:
        tail = f"ORDER BY {field} {order} LIMIT 1"
        statement = soql([field], name, f"{field} != null", *bounds, tail=tail)
        found = self.client.get("query", q=statement)["records"]
        return _checked(found[0][field])[:15] if found else ""

    def _cost(self, name: str, field: str, parent: str) -> float | None:
        """Return the query plan's cost, if the org has that beta feature."""
        with suppress(Refused, QueryTimeout, LookupError):
            statement = soql(["Id"], name, f"{field} = '{_checked(parent)}'")
            return float(self.client.get("query", explain=statement)["plans"][0]["relativeCost"])
        return None


def _checked(id: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9]{15,18}", id):
        raise Refused("A lookup holds something other than a record id.", "NOT_AN_ID")
    return id


def _midpoint(first: str, last: str) -> str:
    """An id above the first, and not above the last."""
    total = sum(
        ID_DIGITS.index(digit) * 62**place
        for id in (first, last)
        for place, digit in enumerate(id[::-1])
    )
    return "".join(ID_DIGITS[(total + 1) // 2 // 62**place % 62] for place in reversed(range(15)))
