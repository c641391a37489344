"""The records that a response names by id, and the rivals whose values it must not borrow."""

from collections.abc import Hashable
from functools import cached_property

from afaudit.grounding import arithmetic
from afaudit.grounding.passages import Passage
from afaudit.grounding.reading import MOST_HOLDERS, Evidence, Statement


class Subject:
    def __init__(self, evidence: Evidence, statements: list[Statement]) -> None:
        self._evidence = evidence
        self._values = [value for statement in statements for value in statement.values]
        self._ids = {value.readings[0] for value in self._values if value.kind == "id"}
        self.words: set[str] = set().union(*(statement.distinct for statement in statements))
        # The small counts that it gives, by which a price may be multiplied.
        self.counts = [float(count) for count in range(2, 10) if str(count) in self.words]
        self.records: list[Passage] = []
        self._id_keys: set[str] = set()
        for passage in evidence.passages if self._ids else ():
            if keys := [key for key, held in passage.ids if held in self._ids]:
                self.records.append(passage)
                self._id_keys.update(keys)
        self.records = self.records[-MOST_HOLDERS:]
        self._has_rivals = bool(self.records) and any(map(self._is_rival, evidence.passages))

    def _is_rival(self, passage: Passage) -> bool:
        """Whether the passage is another record of a kind that the response names."""
        held = [held for key, held in passage.ids if key in self._id_keys]
        return bool(held) and self._ids.isdisjoint(held)

    def _is_under_rival(self, passage: Passage) -> bool:
        return self._has_rivals and any(map(self._is_rival, passage.lineage()))

    def is_elsewhere(self, terms: tuple[Hashable, ...]) -> bool:
        """Whether only rivals hold this word or value."""
        if not self._has_rivals:
            return False
        if any(term in p.values or term in p.words for p in self.records for term in terms):
            return False
        holders = [passage for term in terms for passage in self._evidence.holders(term)]
        return 0 < len(holders) < MOST_HOLDERS and all(map(self._is_under_rival, holders))

    @cached_property
    def omits_a_name(self) -> bool:
        """Whether the response omits its record's name, so an unknown name is a swap."""
        return any(not name <= self.words for record in self.records for name in record.names)

    @cached_property
    def omits_the_amount(self) -> bool:
        """Whether the response omits its record's amount, so another amount is a mix-up."""
        named = set(self.records)
        own = (p for p in self._evidence.passages if p.money and not named.isdisjoint(p.lineage()))
        return set(self.quoted["amount"]).isdisjoint(amount for p in own for amount in p.money)

    @cached_property
    def has_date(self) -> bool:
        return any(
            isinstance(value, tuple) and len(value) == 3
            for record in self.records
            for value in record.values
        )

    @cached_property
    def totals(self) -> set[float]:
        """Totals and differences within one record, one list of records, or those named."""
        named = set(self.records)
        lists: dict[Passage, list[float]] = {}
        of_named: dict[float, None] = {}
        for passage in self._evidence.passages:
            if passage.money and not self._is_under_rival(passage):
                lists.setdefault(passage.parent or passage, []).extend(passage.money)
                if passage in named or passage.parent in named:
                    of_named.update(dict.fromkeys(passage.money))
        found: set[float] = set()
        for money in (*list(lists.values())[-MOST_HOLDERS:], list(of_named)):
            total = round(sum(money), 2)
            found.update(total * count for count in (1, *self.counts))
            if len(money) <= 6:
                found |= arithmetic.results(money, self.counts)
        return found

    @cached_property
    def quoted(self) -> dict[str, list[float]]:
        """The amounts and the other numbers that the response takes from the evidence."""
        quoted: dict[str, list[float]] = {"amount": [], "number": []}
        for value in self._values:
            number = value.readings[0]
            if isinstance(number, float) and number in self._evidence.values:
                quoted[value.kind].append(number)
        return quoted
