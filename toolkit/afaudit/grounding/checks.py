"""The typed checks: each value, name, field, action and citation of a claim against the evidence."""

import re
from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from afaudit.grounding import arithmetic, fields, reasons
from afaudit.grounding.actions import Actions
from afaudit.grounding.passages import WEEKDAYS, Passage
from afaudit.grounding.reading import MOST_HOLDERS, Evidence, Statement
from afaudit.grounding.values import Value
from afaudit.grounding.words import stem_set

_MISSING = {
    "amount": reasons.AMOUNT,
    "id": reasons.IDENTIFIER,
    "link": reasons.LINK,
    "date": reasons.DATE,
    "time": reasons.TIME,
    "number": reasons.NUMBER,
}
_CITATION = re.compile(r"\[(\d\d?)\]|\b(?:passage|source|document)s? #?(\d\d?)\b", re.I)
_STEP = re.compile(r"\b(?:step|option|flight|item|address|passenger|line|segment) $", re.I)
_EXAMPLE = re.compile(r"\b(?:e\.g\.|for example|such as|looks? like|format)[^.]{0,30}$", re.I)
_TOTAL = re.compile(
    r"total|differen|refund|remain|balance|sum\b|together|combined|additional|extra|sav(?:e|ing)"
    r"|more|less|left|charge|owe|pay|=",
    re.I,
)
_NOT_NAMES = stem_set(
    " ".join(WEEKDAYS) + " january february march april june july august september october "
    "november december jan feb mar apr jun jul aug sep sept oct nov dec pm id usd eur gbp est utc "
    "ok mr mrs ms dr"
)
_RELATIVE_DAYS = {"yesterday": -1, "tomorrow": 1}


@dataclass(slots=True)
class Findings:
    """What the checks found in one claim. The model weighs all of it."""

    faults: list[str] = field(default_factory=list)
    # Faults that flag the claim whatever the model says.
    firm: list[str] = field(default_factory=list)
    found_values: int = 0
    derived_values: int = 0
    missing_names: int = 0
    mentions: list[fields.Mention] = field(default_factory=list)
    wrong_days: int | None = None

    def add(self, reason: str, *, is_firm: bool) -> None:
        self.faults.append(reason)
        if is_firm:
            self.firm.append(reason)


class Checker:
    """Checks the claims of one response, in order."""

    def __init__(
        self,
        evidence: Evidence,
        statements: list[Statement],
        vocabulary: Container[str],
        *,
        is_english: bool,
    ) -> None:
        self._evidence, self._vocabulary, self._is_english = evidence, vocabulary, is_english
        self._statements = statements
        self._actions = Actions(evidence)
        self._ids = {v.readings[0] for s in statements for v in s.values if v.kind == "id"}
        # The records that the response names by id, and the keys that hold those ids.
        self._named: list[Passage] = []
        self._id_keys: set[str] = set()
        self._has_rivals = False
        if self._ids:
            for passage in evidence.passages:
                keys = [key for key, held in passage.ids if held in self._ids]
                if keys:
                    self._named.append(passage)
                    self._id_keys.update(keys)
            self._named = self._named[-MOST_HOLDERS:]
            self._has_rivals = any(map(self._is_rival, evidence.passages))
        self._is_service = evidence.is_from_store or bool(self._named) or not is_english
        self._derived: list[float] = []

    def _is_rival(self, passage: Passage) -> bool:
        """Whether it is a record of a kind that the response names, but not one that it names."""
        if not passage.ids:
            return False
        held = [held for key, held in passage.ids if key in self._id_keys]
        return bool(held) and self._ids.isdisjoint(held)

    def _is_elsewhere(self, terms: tuple[Hashable, ...]) -> bool:
        if not self._has_rivals:
            return False
        if any(term in p.values or term in p.words for p in self._named for term in terms):
            return False
        holders = [passage for term in terms for passage in self._evidence.holders(term)]
        return 0 < len(holders) < MOST_HOLDERS and all(
            any(map(self._is_rival, passage.lineage())) for passage in holders
        )

    @cached_property
    def _words(self) -> set[str]:
        return set().union(*(statement.distinct for statement in self._statements))

    @cached_property
    def _quoted(self) -> dict[str, list[float]]:
        """The amounts and the other numbers that the response takes from the evidence."""
        quoted: dict[str, list[float]] = {"amount": [], "number": []}
        for statement in self._statements:
            for value in statement.values:
                number = value.readings[0]
                if isinstance(number, float) and number in self._evidence.values:
                    quoted[value.kind].append(number)
        return quoted

    @cached_property
    def _counts(self) -> list[float]:
        return [float(count) for count in range(2, 10) if str(count) in self._words]

    @cached_property
    def _record_results(self) -> set[float]:
        """Totals and differences within a record, or within one list of records."""
        lists: dict[Passage, list[float]] = {}
        for passage in self._evidence.passages:
            if passage.money and not any(map(self._is_rival, passage.lineage())):
                lists.setdefault(passage.parent or passage, []).extend(passage.money)
        found: set[float] = set()
        for money in list(lists.values())[-MOST_HOLDERS:]:
            total = round(sum(money), 2)
            found.update(total * count for count in (1, *self._counts))
            if len(money) <= 6:
                found |= arithmetic.results(money, self._counts)
        return found

    def _follows(self, value: Value, text: str) -> bool:
        number = value.readings[0]
        if not isinstance(number, float):
            return False
        if arithmetic.is_rounded(value, text, self._evidence.numbers):
            return True
        if len(self._derived) > 2 * arithmetic.MOST_OPERANDS:
            return False
        quoted = self._quoted[value.kind][: arithmetic.MOST_OPERANDS]
        if value.kind != "amount":
            return bool(_TOTAL.search(text)) and number in arithmetic.results(quoted[:6])
        rates = [n / 100 for n in self._quoted["number"][:4] if "%" in text]
        factors = [*self._counts, *rates, *(1 - r for r in rates), *(1 + r for r in rates)]
        operands = [*dict.fromkeys(quoted), *self._derived]
        if (
            number == 0
            or number in arithmetic.results(operands, factors)
            or number in arithmetic.results(quoted)
            or (_TOTAL.search(text) and number in self._record_results)
        ):
            self._derived += [number] * (number not in self._derived)
            return True
        return False

    def _terms(self, value: Value) -> tuple[Hashable, ...]:
        """What the evidence may hold for this value to be found."""
        first = value.readings[0]
        if value.kind == "date" and isinstance(first, tuple):
            return (*value.readings, ("yearless", *first[1:]))
        if value.kind == "number" and isinstance(first, float) and first.is_integer():
            return (*value.readings, str(int(first)))
        return value.readings

    def _is_near_today(self, value: Value) -> bool:
        today = self._evidence.case.sent_on
        if not today or value.kind != "date" or not 1 < today.year < 9999:
            return False
        offsets = [0, *(n for word, n in _RELATIVE_DAYS.items() if word in self._evidence.words)]
        days = [today + timedelta(offset) for offset in offsets]
        return "toda" in self._words | self._evidence.words and any(
            (year, day.month, day.day) in value.readings for day in days for year in (0, day.year)
        )

    def _check_values(self, statement: Statement, findings: Findings) -> None:
        evidence, text = self._evidence, statement.text
        cited = self._check_citations(text, findings) if statement.values else ()
        for value in statement.values:
            terms = self._terms(value)
            is_found = not evidence.values.isdisjoint(terms) or (
                value.kind == "number" and terms[-1] in evidence.words
            )
            is_tied = value.kind in ("amount", "date", "time")
            if is_found and not (is_tied and self._is_elsewhere(terms)):
                findings.found_values += 1
            elif (
                value.start in cited
                or _EXAMPLE.search(text, max(0, value.start - 45), value.start)
                or (value.kind == "number" and _STEP.search(text[: value.start][-12:]))
            ):
                continue
            elif self._follows(value, text) or self._is_near_today(value):
                findings.derived_values += 1
            elif is_found:
                findings.add(reasons.OTHER_RECORD, is_firm=True)
            else:
                is_firm = self._is_service or (evidence.has_records and value.kind != "time")
                if value.kind == "number":
                    number = value.readings[0]
                    is_firm = self._is_service and isinstance(number, float) and number > 9
                findings.add(_MISSING[value.kind], is_firm=is_firm or value.kind == "id")

    def _check_citations(self, text: str, findings: Findings) -> set[int]:
        """Returns where the citations' numbers start, since they are not facts."""
        starts = set()
        for match in _CITATION.finditer(text):
            starts.add(match.start(match.lastindex or 0))
            number = int(match[1] or match[2])
            if number > self._citable and float(number) not in self._evidence.values:
                findings.add(reasons.CITATION, is_firm=True)
        return starts

    @cached_property
    def _citable(self) -> int:
        sources = self._evidence.case.sources
        return sum(source.origin in ("retrieval", "source") for source in sources)

    def _check_names(self, statement: Statement, findings: Findings) -> None:
        for name in statement.names:
            if name in _NOT_NAMES:
                continue
            if name not in self._evidence.words:
                findings.missing_names += 1
                findings.add(reasons.NAME, is_firm=self._omits_a_name)
            elif self._is_elsewhere((name,)) and self._omits_a_name:
                findings.add(reasons.OTHER_RECORD, is_firm=True)

    @cached_property
    def _omits_a_name(self) -> bool:
        """A strange name is a swapped one when the record's own is missing from the response."""
        return any(not name <= self._words for record in self._named for name in record.names)

    def _check_fields(self, statement: Statement, findings: Findings) -> None:
        findings.mentions = list(fields.mentions(statement, self._evidence))
        for switch, is_affirmed, is_whole in findings.mentions:
            if switch.state is None:
                findings.add(reasons.EMPTY_FIELD, is_firm=False)
            elif switch.state != is_affirmed:
                findings.add(reasons.SWITCH, is_firm=is_whole and self._is_service)
        findings.wrong_days = fields.wrong_days(statement, self._evidence.hours)
        if findings.wrong_days:
            findings.add(reasons.HOURS, is_firm=False)
        if fields.contradicts_status(statement, self._named):
            findings.add(reasons.STATUS, is_firm=True)

    def check(self, statement: Statement) -> Findings:
        findings = Findings()
        self._check_values(statement, findings)
        if self._is_english:
            self._check_names(statement, findings)
            self._check_fields(statement, findings)
            if self._actions.is_unbacked(statement.text):
                findings.add(reasons.ACTION, is_firm=True)
        return findings
