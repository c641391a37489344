"""Checks claims against a record's switches, statuses and opening hours."""

import re
from collections.abc import Hashable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from afaudit.grounding.passages import WEEKDAYS, Passage, Switch
from afaudit.grounding.reading import MOST_HOLDERS, Evidence, Statement
from afaudit.grounding.words import NEGATIONS, stem, stem_set, tokens, word_set

_CLAUSE = re.compile(
    r";|\b(?:but|while|although|though|however|whereas|yet|despite|with(?= no)"
    r"|as(?= it)|and(?= (?:its?|they|the|there|is|are|has|does|do|offers|provides|accepts|no)\b))\b"
    r"|,(?= (?:it|they|we|you|there|the|this)\b)"
)
_DENIED_AFTER = re.compile(
    r"\b(?:is|are|was|were|has|have|can)(?: ?not|n?'t)|unavailable|not available"
    r"|:\W*(?:no|not|none|false)\b"
)
_UNKNOWN = word_set(
    "information unknown unclear specified specify unspecified mention whether if listed details"
)
# Somebody else's words, which the record's own fields need not bear out.
_HEARSAY = re.compile(
    r"\b(?:reviewers?|reviews?|praised?|praising|mentioned|noted|complained|appreciated|said)\b"
)


class Mention(NamedTuple):
    switch: Switch
    is_affirmed: bool
    # Every word of the key is there, and not only its last.
    is_whole: bool


def is_hearsay(statement: Statement) -> bool:
    return bool(_HEARSAY.search(statement.text))


def _is_from_prose(written: list[str], at: int, evidence: Evidence) -> bool:
    """Whether the word and its neighbour are a source's phrase, as in "a lot of flavour"."""
    before = [word for word in map(stem, written[max(0, at - 1) : at]) if word]
    after = [word for word in map(stem, written[at + 1 : at + 3]) if word]
    is_idiom = written[max(0, at - 1) : at + 2] == ["a", "lot", "of"]
    phrase = [*before, stem(written[at]), *after[:1]]
    return is_idiom or (
        any(pair in evidence.pairs for pair in pairwise(phrase))
        and not any(set(before) & s.words for s in evidence.switches.get(stem(written[at]), [])[:1])
    )


def mentions(statement: Statement, evidence: Evidence) -> Iterator[Mention]:
    """Yield the switches that a claim mentions. Of two with one name, agreement wins."""
    if not evidence.switches:
        return
    text = statement.text.lower().replace("not only", "").replace("rather than", "not")
    for clause in _CLAUSE.split(text):
        written = tokens(clause)
        if not _UNKNOWN.isdisjoint(written):
            continue
        denial = next((at for at, word in enumerate(written) if word in NEGATIONS), len(written))
        for at, (word, following) in enumerate(pairwise([*written, ""])):
            switches = evidence.switches.get(stem(word))
            if not switches and 0 < len(following) < 4:
                switches = evidence.switches.get(stem(word + following))
            if switches and not _is_from_prose(written, at, evidence):
                is_affirmed = at < denial and not _DENIED_AFTER.search(clause, clause.find(word))
                switch = max(switches[:MOST_HOLDERS], key=lambda match: match.state is is_affirmed)
                yield Mention(switch, is_affirmed, switch.words <= statement.distinct)


# Each line is one state, by its usual names.
_STATES = (
    "approved|accepted|authorized|granted",
    "rejected|denied|declined|refused",
    "shipped|dispatched|in transit|on its way|on the way|out for delivery",
    "delivered",
    "on hold|paused|suspended",
    "in review|under review|being reviewed",
    "pending|processing|in progress|being processed|working",
    "paid|settled",
    "unpaid|overdue|past due",
    "cancelled|canceled|voided",
    "refunded",
    "returned",
    "delayed",
    "on time",
    "closed|resolved|completed",
    "open|new",
    "escalated",
    "active",
    "inactive|expired|lapsed",
    "failed",
)
# These happen to a record without becoming its status: "it was paid by card".
_EVENTS = word_set("paid settled refunded completed returned accepted authorized")
_STATE_OF = {name: at for at, names in enumerate(_STATES) for name in names.split("|")}
_STATE = re.compile(r"\b(?:" + "|".join(_STATE_OF) + r")\b")
_STATE_CLAIM = re.compile(
    r"(?:\b(?:is|are|was|were|has|have|remains|status:)|'s)[ *]+"
    rf"(?:(?:been|now|still|currently|already|successfully|marked as) )*[\"'*]*({_STATE.pattern})"
)
_SUBJECT = re.compile(
    rf"(?:It|(?:Your|The) (?P<noun>\w+)) (?:is|was|has been) (?P<state>{_STATE.pattern})"
)
_CONDITION = re.compile(r"\b(?:if|once|when|after|until|unless|whether|only|that|which)\b[^,;]*$")


def contradicts_status(statement: Statement, records: list[Passage]) -> bool:
    """Whether the claim gives a status that none of the records has."""
    statuses = " , ".join(" ".join(tokens(record.status)) for record in records if record.status)
    if not statuses:
        return False
    text = statement.text.lower()
    held = {_STATE_OF[name] for name in _STATE.findall(statuses)}
    for match in _STATE_CLAIM.finditer(text):
        if not held or _STATE_OF[match[1]] in held or _CONDITION.search(text, 0, match.start()):
            continue
        if match[1] in _EVENTS and not match[0].startswith(("is", "are", "status")):
            continue
        # Another field may say so, as `isDelivered` does and `deliveryDate` does not.
        words = stem_set(match[1])
        if not any(words <= record.words and match[1] in record.text.lower() for record in records):
            return True
    return False


def implied_records(statement: Statement, evidence: Evidence) -> list[Passage]:
    """Return the records that "it" or "your order" must mean when no id is given."""
    subject = _SUBJECT.match(statement.text)
    if not subject or not stem_set(subject["state"]).isdisjoint(evidence.stated):
        return []
    records = evidence.with_status
    noun = stem_set(subject["noun"] or "")
    return records if any(noun <= record.words for record in records) else []


_DAY = "|".join(WEEKDAYS)
_DAYS = re.compile(
    rf"({_DAY})s?(?: ?(?:to|through|thru|until|-|–) ?({_DAY}))?"
    r"|(weekday)|(weekend)|(daily|every ?day|(?:seven|7) days)"
)
_OPENING = re.compile(rf"open|operat|clos|(?<!happy )hours|^\W*(?:{_DAY})")
_CLOSED = re.compile(r"closed (?:on )?")


def _days(match: re.Match[str]) -> set[int]:
    if match[1]:
        first, last = WEEKDAYS.index(match[1]), WEEKDAYS.index(match[2] or match[1])
        return {(first + ahead) % 7 for ahead in range((last - first) % 7 + 1)}
    return set(range(5) if match[3] else (5, 6) if match[4] else range(7))


def names_unclear_day(statement: Statement, hours: dict[int, set[Hashable]]) -> bool:
    """Whether the claim says "open" of a day whose hours are midnight to midnight."""
    unclear = {day for day, held in hours.items() if len(held) == 1}
    text = statement.text.lower() if unclear else ""
    if "closed" in text or "except" in text:
        return False
    return any(_days(match) & unclear for match in _DAYS.finditer(text))


def wrong_days(statement: Statement, hours: dict[int, set[Hashable]]) -> int | None:
    """Count the days whose claimed hours differ from the record. None if no day is named."""
    text = statement.text.lower()
    days = {match.start(): _days(match) for match in _DAYS.finditer(text)} if hours else {}
    if not days:
        return None
    times = {value.start: value.readings for value in statement.values if value.kind == "time"}
    # Midnight to midnight may mean closed, or never closed.
    unclear = {day for day, held in hours.items() if len(held) == 1}
    open_days = {day for day, held in hours.items() if len(held) > 1}
    has_exception = any(word in text for word in ("closed", "except"))
    if not _OPENING.search(text):
        return None
    if not times:
        closed = _CLOSED.search(text)
        if closed:
            return len(days.get(closed.end(), set()) & open_days)
        return 0 if has_exception else len(set().union(*days.values()) - open_days - unclear)
    runs = [list(run) for _, run in groupby(sorted(days | times), key=days.__contains__)]
    if len(runs) % 2 and runs[0][0] in days and len(days[runs[0][0]]) == 7:
        runs = runs[1:]
    # A later, narrower statement overrides: "daily from 9 to 5, and until 8 on Fridays".
    is_wrong: dict[int, bool] = {}
    for first, second in zip(runs[::2], runs[1::2], strict=False):
        day_run, time_run = (first, second) if first[0] in days else (second, first)
        for day in set().union(*(days[at] for at in day_run)):
            if day in open_days:
                is_wrong[day] = any(hours[day].isdisjoint(times[at]) for at in time_run[:2])
            elif day not in unclear:
                is_wrong[day] = not has_exception
    return sum(is_wrong.values())
