"""A case's claims and evidence, parsed and indexed."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from afaudit.grounding.case import Case
from afaudit.grounding.passages import Passage, Switch, read
from afaudit.grounding.values import Value, find_values
from afaudit.grounding.words import names, stem, tokens

# Bounds on the work for one claim, so that time grows in step with the size of a case.
MOST_HOLDERS = 60
_MOST_SCANNED = 150
_CITATION = re.compile(
    r"\[\d\d?(?:, ?\d\d?){0,9}\]"
    r"|\b(?:[Pp]assage|[Ss]ource|[Dd]ocument)s? #?\d\d?\b(?:(?:, |,? and | & )\d\b){0,9}"
)
# Talk about the answer itself, which no source could support.
_FRAME = re.compile(
    r"\b(?:[Bb]ased (?:solely )?on|[Aa]ccording to|[Aa]s (?:mentioned|stated) in) the "
    r"(?:(?:given|provided|structured|available) ){0,2}"
    r"(?:passages?|information|data|context|documents?|article|text)(?: provided)?"
    r"|\b(?:in|within|under|of) (?:about |exactly )?\d+ words\b|^(?:Step|Option) \d\d?\b"
)


def _cited(text: str) -> list[int]:
    return [int(n) for found in _CITATION.findall(text) for n in re.findall(r"\d+", found)]


@dataclass(slots=True)
class Statement:
    text: str
    written: list[str]
    words: list[str]
    distinct: set[str]
    names: list[str]
    values: list[Value]
    citations: list[int]

    @classmethod
    def of(cls, text: str, *, is_english: bool = True) -> Statement:
        citations = _cited(text)
        text = _FRAME.sub("", _CITATION.sub("", text) if citations else text).lstrip(" ,:")
        written = tokens(text)
        words = list(filter(None, map(stem, written)))
        values = find_values(text, is_english=is_english)
        return cls(text, written, words, set(words), names(text), values, citations)


def _union[T](sets: list[set[T]]) -> set[T]:
    return sets[0] if len(sets) == 1 else set().union(*sets)


class Evidence:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.documents = [read(source.text) for source in case.sources]
        self.question = read(case.question)
        everything = [*self.documents, self.question] if case.question else self.documents
        self.words = _union([document.words for document in everything])
        self.values = _union([document.values for document in everything])
        self.pairs = _union([document.pairs for document in everything])
        self.triples = _union([document.triples for document in everything])
        self.passages = [passage for document in everything for passage in document.passages]
        self.has_records = any(document.is_record for document in self.documents)
        self.is_from_store = any(source.origin != "source" for source in case.sources)
        self.switches: dict[str, list[Switch]] = {}
        self.hours: dict[int, set[Hashable]] = {}
        for document in self.documents:
            for head, switches in document.switches.items():
                self.switches.setdefault(head, []).extend(switches)
            for day, times in document.hours.items():
                self.hours.setdefault(day, set()).update(times)

    @cached_property
    def source_of(self) -> dict[Passage, int]:
        return {p: at for at, document in enumerate(self.documents) for p in document.passages}

    def around(self, passage: Passage) -> list[Passage]:
        """A passage and its neighbours, which a sentence in a summary often draws together."""
        source = self.source_of.get(passage)
        siblings = (self.question if source is None else self.documents[source]).passages
        return siblings[max(0, passage.place - 2) : passage.place + 3]

    @cached_property
    def labels(self) -> set[int]:
        """The numbers that the sources give their own passages."""
        return {number for source in self.case.sources for number in _cited(source.text.lower())}

    @cached_property
    def beginnings(self) -> set[str]:
        """Word prefixes, which match related words that the stemmer misses."""
        return {word[:5] for word in self.words}

    @cached_property
    def with_status(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.status][-MOST_HOLDERS:]

    @cached_property
    def numbers(self) -> list[float]:
        return sorted(value for value in self.values if isinstance(value, float))

    @cached_property
    def stated(self) -> set[str]:
        return _union([document.stated for document in self.documents])

    @cached_property
    def _index(self) -> dict[Hashable, list[Passage]]:
        index: dict[Hashable, list[Passage]] = {}
        for passage in reversed(self.passages):
            for term in passage.words | passage.values:
                index.setdefault(term, []).append(passage)
        return index

    def beyond_cited(self, statement: Statement) -> set[str]:
        """The words of a claim that come from other sources than those it cites."""
        cited = [self.documents[n - 1] for n in statement.citations if 0 < n <= len(self.documents)]
        if not cited or self.is_from_store:
            return set()
        return (statement.distinct & self.words).difference(
            *(statement.distinct & document.words for document in cited)
        )

    def holders(self, term: Hashable) -> list[Passage]:
        """The passages that hold a word or a value, latest first."""
        if len(self.passages) > _MOST_SCANNED * 4:
            return self._index.get(term, [])[:MOST_HOLDERS]
        found = [p for p in reversed(self.passages) if term in p.values or term in p.words]
        return found[:MOST_HOLDERS]

    def candidates(self, statement: Statement) -> list[Passage]:
        """Return the passages to search for a claim's nearest."""
        if len(self.passages) <= _MOST_SCANNED * 4:
            return self.passages
        postings = [self._index.get(word, []) for word in sorted(statement.distinct)]
        found: dict[Passage, None] = {}
        for holders in sorted(postings, key=len):
            if len(found) < _MOST_SCANNED:
                found.update(dict.fromkeys(holders[:MOST_HOLDERS]))
        return list(found)
