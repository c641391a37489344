"""The typed checks: each value, name, field, action and citation in a claim."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from afaudit.grounding import arithmetic, denials, fields, reasons
from afaudit.grounding.actions import Actions
from afaudit.grounding.passages import WEEKDAYS
from afaudit.grounding.reading import Evidence, Statement
from afaudit.grounding.records import Subject
from afaudit.grounding.values import Value
from afaudit.grounding.words import stem_set, stems, word_set

_MISSING = {
    "amount": reasons.AMOUNT,
    "id": reasons.IDENTIFIER,
    "link": reasons.LINK,
    "date": reasons.DATE,
    "time": reasons.TIME,
    "number": reasons.NUMBER,
}
_ORDINAL = re.compile(r"\b(?:step|option|flight|item|address|passenger|line|segment) $", re.I)
_EXAMPLE = re.compile(r"\b(?:e\.g\.|for example|look like|format)[^.]{0,30}$", re.I)
_TOTAL = re.compile(
    r"total|differen|refund|remain|balance|sum\b|together|combined|additional|extra|sav(?:e|ing)"
    r"|more|less|left|charge|owe|pay|=",
    re.I,
)
_GLOSSED = re.compile(r"\b((?:[A-Z][a-z]+ ){1,3})\(([A-Z]{2,5})\)")
_NOT_NAMES = stem_set(
    " ".join(WEEKDAYS) + " january february march april june july august september october "
    "november december jan feb mar apr jun jul aug sep sept oct nov dec pm id ids usd eur gbp est "
    "utc ok mr mrs ms dr"
)
# "One" and "two" are left out: "two weeks" restates "14 days".
_UNITS = word_set("minutes hours days weeks months years dollars euros pounds percent")
_SPELLED = re.compile(
    r"\b((?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)"
    r"(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?|three|four|five|six|seven|eight"
    r"|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen)"
    rf" (?:business |working )?(?:{'|'.join(sorted(_UNITS))})\b(?! a week)"
)
_RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


@dataclass(slots=True)
class Findings:
    """What the checks found in one claim. The model weighs all of it."""

    faults: list[str] = field(default_factory=list)
    # Faults that flag the claim whatever the model says.
    firm: list[str] = field(default_factory=list)
    # Words that no source has, but that spell something which a check has confirmed.
    confirmed: set[str] = field(default_factory=set)
    # The digits of confirmed amounts, dates, times and ids, whose neighbours do not matter.
    settled: set[str] = field(default_factory=set)
    found_values: int = 0
    # Unlike an amount, a plain number often follows from others by accident.
    derived_numbers: int = 0
    mentions: list[fields.Mention] = field(default_factory=list)
    wrong_days: int | None = None

    def add(self, reason: str, *, is_firm: bool) -> None:
        self.faults.append(reason)
        if is_firm:
            self.firm.append(reason)


def _terms(value: Value) -> tuple[Hashable, ...]:
    """Return the forms in which the evidence may hold this value."""
    first = value.readings[0]
    if value.kind == "date" and isinstance(first, tuple):
        return (*value.readings, ("yearless", *first[1:]))
    if value.kind == "number" and isinstance(first, float) and first.is_integer():
        return (*value.readings, str(int(first)))
    return value.readings


def _is_ordinal_or_example(value: Value, text: str) -> bool:
    if value.kind == "number":
        return bool(_ORDINAL.search(text, max(0, value.start - 12), value.start))
    is_code = value.kind in ("id", "link")
    return is_code and bool(_EXAMPLE.search(text, max(0, value.start - 45), value.start))


class Checker:
    """Checks the claims of one response, in order."""

    def __init__(self, evidence: Evidence, statements: list[Statement], is_english: bool) -> None:
        self._evidence, self._is_english = evidence, is_english
        self._actions = Actions(evidence)
        self._subject = Subject(evidence, statements)
        # A service agent copies its values. A writer who sums up prose may restate them.
        self._is_strict = evidence.is_from_store or bool(self._subject.records) or not is_english
        self._derived: list[float] = []

    def _follows(self, value: Value, text: str) -> bool:
        number, subject = value.readings[0], self._subject
        if not isinstance(number, float):
            return False
        # A value borrowed from another record must not vouch for itself.
        is_borrowed = number in self._evidence.values
        if not is_borrowed and arithmetic.is_rounded(value, text, self._evidence.numbers):
            return True
        quoted = [n for n in subject.quoted[value.kind][: arithmetic.MOST_OPERANDS] if n != number]
        is_total = bool(_TOTAL.search(text))
        if value.kind != "amount":
            return is_total and number in arithmetic.results(quoted[:6])
        rates = [n / 100 for n in subject.quoted["number"][:4] if "%" in text]
        factors = [*subject.counts, *rates, *(1 - r for r in rates), *(1 + r for r in rates)]
        operands = [*dict.fromkeys(quoted), *self._derived[-arithmetic.MOST_OPERANDS :]]
        if (
            (number == 0 and is_total)
            or number in arithmetic.results(operands, factors)
            or number in arithmetic.results(quoted)
            or (is_total and number in subject.totals)
            or ("differen" in text.lower() and arithmetic.is_gap(number, quoted, self._money))
        ):
            if number not in operands:
                self._derived.append(number)
            return True
        return False

    @cached_property
    def _money(self) -> set[float]:
        return {amount for passage in self._evidence.passages for amount in passage.money}

    def _is_relative(self, value: Value) -> bool:
        """Whether the value is the date of a "today" or "tomorrow" that was mentioned."""
        today = self._evidence.case.sent_on
        if not today or value.kind != "date" or not 1 < today.year < 9999:
            return False
        days = [
            today + timedelta(ahead)
            for word, ahead in _RELATIVE_DAYS.items()
            if stem_set(word) <= (self._evidence.words if ahead else self._subject.words)
        ]
        return any((y, d.month, d.day) in value.readings for d in days for y in (0, d.year))

    def _is_firm(self, value: Value) -> bool:
        evidence, number = self._evidence, value.readings[0]
        if value.kind == "number":
            return self._is_strict and isinstance(number, float) and number > 9
        if value.kind == "date" and self._subject.records and not evidence.is_from_store:
            # A search's results often leave out the date that was searched for.
            return self._subject.has_date
        return self._is_strict or value.kind == "id" or evidence.has_records

    def _is_borrowed(self, value: Value, terms: tuple[Hashable, ...]) -> bool:
        subject = self._subject
        if value.kind not in ("amount", "date", "time") or not subject.is_elsewhere(terms):
            return False
        if value.kind == "amount":
            return subject.omits_the_amount
        return value.kind == "time" or subject.has_date

    def _check_values(self, statement: Statement, findings: Findings) -> None:
        evidence, text = self._evidence, statement.text
        for value in statement.values:
            terms, start = _terms(value), value.start
            is_found = not evidence.values.isdisjoint(terms) or (
                value.kind == "number" and terms[-1] in evidence.words
            )
            if is_found and not self._is_borrowed(value, terms):
                findings.found_values += 1
            elif _is_ordinal_or_example(value, text):
                pass
            elif self._follows(value, text) or self._is_relative(value):
                findings.derived_numbers += value.kind == "number"
            else:
                reason = reasons.OTHER_RECORD if is_found else _MISSING[value.kind]
                findings.add(reason, is_firm=is_found or self._is_firm(value))
                continue
            spelling = stem_set(text[start : value.end])
            findings.confirmed |= spelling
            if value.kind != "number":
                findings.settled |= spelling
            # A date's month may stand before its digits, or after them.
            if value.kind == "date":
                findings.confirmed |= statement.distinct & _NOT_NAMES

    def _check_spelled(self, statement: Statement, findings: Findings) -> None:
        if _UNITS.isdisjoint(statement.written):
            return
        for spelling in _SPELLED.findall(statement.text.lower()):
            parts = stems(spelling)
            is_found = float(sum(map(int, parts))) in self._evidence.values
            if not is_found and not self._evidence.words.issuperset(parts):
                findings.add(reasons.NUMBER, is_firm=False)

    @cached_property
    def _citable(self) -> int:
        sources = self._evidence.case.sources
        return sum(source.origin in ("retrieval", "source") for source in sources)

    def _check_citations(self, statement: Statement, findings: Findings) -> None:
        for number in statement.citations:
            # One source may hold several passages, with their own numbers.
            if number > self._citable and number not in self._evidence.labels:
                findings.add(reasons.CITATION, is_firm=True)

    def _check_names(self, statement: Statement, findings: Findings) -> None:
        known, subject = self._evidence.words, self._subject
        if "(" in statement.text:
            for name, code in _GLOSSED.findall(statement.text):
                if stem_set(code) <= known or stem_set(name) <= known:
                    findings.confirmed |= stem_set(name + code)
        for name in statement.names:
            if name in _NOT_NAMES or name in findings.confirmed:
                continue
            if name not in known:
                findings.add(reasons.NAME, is_firm=subject.omits_a_name)
            elif subject.is_elsewhere((name,)) and subject.omits_a_name:
                findings.add(reasons.OTHER_RECORD, is_firm=True)

    def _check_fields(self, statement: Statement, findings: Findings) -> None:
        findings.mentions = list(fields.mentions(statement, self._evidence))
        for switch, is_affirmed, is_whole in findings.mentions:
            if switch.state is None:
                findings.add(reasons.EMPTY_FIELD, is_firm=False)
            elif switch.state != is_affirmed:
                findings.add(reasons.SWITCH, is_firm=is_whole and self._is_strict)
            else:
                findings.confirmed |= switch.words
        findings.wrong_days = fields.wrong_days(statement, self._evidence.hours)
        if findings.wrong_days:
            findings.add(reasons.HOURS, is_firm=False)
        records = self._subject.records or fields.implied_records(statement, self._evidence)
        if fields.contradicts_status(statement, records):
            findings.add(reasons.STATUS, is_firm=True)

    def check(self, statement: Statement) -> Findings:
        findings = Findings()
        self._check_values(statement, findings)
        self._check_citations(statement, findings)
        if self._is_english:
            self._check_spelled(statement, findings)
            self._check_names(statement, findings)
            self._check_fields(statement, findings)
            if denials.is_reversed(statement, self._evidence):
                findings.add(reasons.REVERSED, is_firm=True)
            if self._actions.is_unbacked(statement.text):
                findings.add(reasons.ACTION, is_firm=True)
        return findings
