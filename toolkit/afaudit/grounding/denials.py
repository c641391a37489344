"""Finds claims that repeat a source's sentence with "not" added or removed.

Anything looser than a repeat is mostly an honest paraphrase, and is left to an NLI model.
"""

import re
from itertools import pairwise

from afaudit.grounding.passages import Passage
from afaudit.grounding.reading import Evidence, Statement
from afaudit.grounding.words import NEGATIONS, stem_set, stems

_DENIAL = re.compile(
    r"\b(?:cannot|won['\u2019]t|(?:is|are|was|were|do|does|did|can?|will|may|has|have)"
    r"(?: not| never|n['\u2019]t)) (?!only|just)([^,;.]{1,40})"
)
_NOT = stem_set("cannot never")
_NO_ASSERTION = re.compile(r"\?|\b(?:if|whether|unless|when|while|whereas|but|rather|except)\b")


def _denied(text: str) -> set[str]:
    return {word for rest in _DENIAL.findall(text.lower()) for word in stems(rest)[:1]}


def _opposes(statement: Statement, denied: set[str], passage: Passage) -> bool:
    if passage.is_record or _NO_ASSERTION.search(passage.text.lower()):
        return False
    if denied:
        return not passage.is_negated
    return passage.is_negated and not statement.distinct.isdisjoint(_denied(passage.text))


def is_reversed(statement: Statement, evidence: Evidence) -> bool:
    words = [word for word in statement.words if word not in _NOT]
    if len(words) < 2 or not evidence.pairs.issuperset(pairwise(words)):
        return False
    denied, distinct = _denied(statement.text), set(words)
    is_plain = bool(denied) or NEGATIONS.isdisjoint(statement.written)
    if not is_plain or _NO_ASSERTION.search(statement.text.lower()):
        return False
    holders = [passage for passage in evidence.candidates(statement) if distinct <= passage.words]
    if not holders or not all(_opposes(statement, denied, passage) for passage in holders):
        return False
    # An agent may well contradict its customer.
    sources = [evidence.source_of.get(passage) for passage in holders]
    return any(at is not None and evidence.case.sources[at].origin != "user" for at in sources)
