"""The detector's inputs and outputs."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

type Origin = Literal["action", "retrieval", "prompt", "user", "source"]


@dataclass(frozen=True, slots=True)
class Source:
    """A text that the agent had: prose, JSON or a Python literal.

    The origin `source` is a text of unknown kind, from a file. Such a case says nothing of
    which actions ran.
    """

    origin: Origin
    text: str
    # The action's name, or the article's id.
    name: str = ""
    # An action that failed. Its text is the error.
    is_failed: bool = False


@dataclass(frozen=True, slots=True)
class Case:
    response: str
    sources: tuple[Source, ...]
    question: str = ""
    # For "tomorrow", and for dates that are written without a year.
    sent_on: date | None = None


@dataclass(frozen=True, slots=True)
class Claim:
    """The span `response[start:end]`, with its nearest evidence."""

    text: str
    start: int
    end: int
    risk: float
    # From a fixed vocabulary that quotes nobody. None unless the claim is flagged.
    reason: str | None
    evidence: str
    # The position of that evidence's source in the case.
    source: int | None
    # It failed a typed check outright, which no model or scorer can overrule.
    is_firm: bool = False


@dataclass(frozen=True, slots=True)
class Assessment:
    """The verdict on a response. Small talk has no claims and no risk."""

    risk: float
    grounded: bool
    claims: tuple[Claim, ...]
    # False for a language that the model was not fitted for, which gets only the typed checks.
    is_modelled: bool = True
