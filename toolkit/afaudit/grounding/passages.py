"""Read one source, whether prose, JSON or a Python literal, into passages that can be searched."""

import html
import json
import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from afaudit.grounding.claims import sentences
from afaudit.grounding.payloads import parse
from afaudit.grounding.values import Value, find_values
from afaudit.grounding.words import NEGATIONS, REGIONS, key_words, stem, stem_set, tokens, word_set

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONEY_KEYS = stem_set(
    "price amount total cost fee balance charge tax subtotal discount refund payment fare credit"
)
_RUNTIME_KEYS = word_set("historyEntryType actionName actionInput")
_SWITCHES = {"yes": True, "true": True, "no": False, "false": False, "none": False}
_TAG = re.compile(r"</?(?:p|br|li|ul|ol|div|span|b|i|strong|em|h\d|t[rdh]|table) ?/?>")
_LONG_REFERENCE = re.compile(r"&#\d{9,}")
_LONGEST_FIELD = 100
_DEEPEST = 12


@dataclass(slots=True, eq=False)
class Passage:
    """A sentence, or the plain fields of one object in a record."""

    text: str = ""
    words: set[str] = field(default_factory=set)
    values: set[Hashable] = field(default_factory=set)
    is_negated: bool = False
    is_record: bool = False
    parent: Passage | None = None
    # The index in the document.
    place: int = 0
    # Each id of a record, with the key that holds it.
    ids: tuple[tuple[str, Hashable], ...] = ()
    money: tuple[float, ...] = ()
    status: str = ""
    # The words of each field that looks like a name.
    names: tuple[frozenset[str], ...] = ()

    def lineage(self) -> list[Passage]:
        line = [self]
        while line[-1].parent:
            line.append(line[-1].parent)
        return line


class Switch(NamedTuple):
    """A field that is true, false or null, and the words that would mention it."""

    words: frozenset[str]
    state: bool | None
    passage: Passage


@dataclass(slots=True)
class Document:
    passages: list[Passage] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    values: set[Hashable] = field(default_factory=set)
    # Neighbouring stems, and runs of three words as written.
    pairs: set[tuple[str, str]] = field(default_factory=set)
    triples: set[tuple[str, str, str]] = field(default_factory=set)
    # Switches by the last word of their key.
    switches: dict[str, list[Switch]] = field(default_factory=dict)
    # The last words of keys that hold some other text: "backlight" may be "none" or "white".
    options: set[str] = field(default_factory=set)
    # The times under each key that is a day of the week.
    hours: dict[int, set[Hashable]] = field(default_factory=dict)
    # The words of text and of fields' values, as opposed to keys.
    stated: set[str] = field(default_factory=set)
    is_record: bool = False


class _Key(NamedTuple):
    words: frozenset[str]
    heads: tuple[str, ...]
    is_money: bool
    is_cents: bool
    is_status: bool
    weekday: int | None


@lru_cache(maxsize=4096)
def _key(key: str) -> _Key:
    parts = key_words(key.removesuffix("__c"))
    words = list(filter(None, map(stem, parts)))
    joined = [stem("".join(parts[-2:]))] if len(parts) > 1 else []
    is_compound = bool(joined) and (len(parts[-1]) < 3 or not stem(parts[-1]))
    return _Key(
        frozenset(words + joined if is_compound else words),
        tuple(joined if is_compound else words[-1:]),
        not _MONEY_KEYS.isdisjoint(words),
        "cents" in parts,
        parts[-1:] in (["status"], ["stage"]) or parts == ["stage", "name"],
        WEEKDAYS.index(key.lower()) if key.lower() in WEEKDAYS else None,
    )


def _unescape(text: str) -> str:
    # `html.unescape` raises on a character number with thousands of digits.
    return html.unescape(_LONG_REFERENCE.sub(" ", text))


def _name(key: object) -> str:
    is_plain = isinstance(key, str) or (isinstance(key, int | float) and abs(key) < 1e30)
    return str(key)[:80] if is_plain else ""


def _record(text: str) -> object:
    found = parse(text, strict=False)
    return parse(_unescape(text), strict=False) if found is None and "&" in text else found


@lru_cache(maxsize=2048)
def _parts(text: str) -> tuple[list[str], list[str], list[Value]]:
    """Tokenise a sentence. This is cached because prompts repeat most sentences."""
    written = tokens(text)
    return written, list(filter(None, map(stem, written))), find_values(text)


def _add_text(document: Document, passage: Passage, text: str, key: str = "") -> list[str]:
    written, words, values = _parts(text)
    passage.words.update(words)
    document.stated.update(words)
    if len(written) > 1:
        document.pairs.update(pairwise(words))
        document.triples.update(zip(written, written[1:], written[2:], strict=False))
    if not passage.is_record:
        passage.is_negated = not NEGATIONS.isdisjoint(written)
    for value in values:
        # A clock without "pm" in a record is a 24-hour clock.
        is_exact = passage.is_record and value.kind == "time"
        passage.values.update(value.readings[:1] if is_exact else value.readings, value.implies)
        if value.kind == "id" and key and len(passage.ids) < 50:
            passage.ids += ((key, value.readings[0]),)
        elif isinstance(number := value.readings[0], float) and (
            value.kind == "amount" or (key and _key(key).is_money)
        ):
            passage.money = (*passage.money[:50], number)
    return words


def _add_prose(document: Document, text: str, parent: Passage | None = None) -> None:
    if "<" in text or "&" in text:
        text = _unescape(_TAG.sub("\n", text))
    for start, end in sentences(text):
        passage = Passage(text[start:end], parent=parent)
        _add_text(document, passage, passage.text)
        document.passages.append(passage)


def _add_field(document: Document, passage: Passage, name: str, value: object, under: str) -> str:
    """Index a field, and return it as shown to a reviewer."""
    key = _key(name)
    state = _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
    if state is None or isinstance(state, bool):
        for head in key.heads:
            document.switches.setdefault(head, []).append(Switch(key.words, state, passage))
        if not state:
            return f"{name}: {json.dumps(value)}"
    elif isinstance(value, str):
        document.options.update(key.heads)
    passage.words |= key.words
    if isinstance(value, str):
        words = _add_text(document, passage, value, name)
        if value in REGIONS:
            passage.words |= stem_set(REGIONS[value])
        if key.is_status:
            passage.status = value
        elif value[:1].isupper() and value.replace(" ", "").isalpha() and len(passage.names) < 50:
            passage.names += (frozenset(words),)
        if key.weekday is not None:
            times = {found.readings[0] for found in find_values(value) if found.kind == "time"}
            document.hours.setdefault(key.weekday, set()).update(times)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        if not abs(value) < 1e30:
            return name
        number = round(abs(value) / (100 if key.is_cents else 1), 6)
        passage.values.update((number, float(abs(value))))
        passage.words.update(str(abs(value)).split("."))
        if key.is_money or _key(under).is_money:
            passage.money = (*passage.money[:50], number)
        elif isinstance(value, int) and value >= 10_000 and "id" in key.words:
            passage.ids = (*passage.ids[:50], (name, str(value)))
    return f"{name}: {value}"


def _add_record(document: Document, record: object) -> None:
    waiting: list[tuple[str, object, Passage | None, int]] = [("", record, None, 0)]
    while waiting:
        under, node, parent, depth = waiting.pop()
        passage = Passage(words=set(_key(under).words), is_record=True, parent=parent)
        document.passages.append(passage)
        holder = passage if depth < _DEEPEST else parent
        if isinstance(node, dict):
            fields = [(_name(key), value) for key, value in node.items()]
        else:
            fields = [(under, item) for item in node] if isinstance(node, list | tuple) else []
        shown, children = [], []
        for name, value in fields:
            if name.startswith("__") or name in _RUNTIME_KEYS:
                continue
            if not name.isalpha() and any(map(str.isdigit, name)):
                _add_text(document, passage, name)
            if isinstance(value, str) and value[:1] in "{[":
                value = _record(value) or value
            if isinstance(value, dict | list | tuple):
                passage.values.add(float(len(value)))
                children.append((name, value, holder, depth + 1))
            elif isinstance(value, str) and len(value) > _LONGEST_FIELD:
                passage.words |= _key(name).words
                _add_prose(document, value, holder)
            else:
                shown.append(_add_field(document, passage, name, value, under))
        passage.text = ", ".join(shown)
        waiting += reversed(children)


def _read(text: str) -> Document:
    document = Document()
    # A record may follow a label, such as the name of the tool that gave it.
    opening = re.search(r"[{\[]", text[:80])
    record = _record(text[opening.start() :]) if opening else None
    if opening and isinstance(record, dict | list | tuple):
        document.is_record = True
        _add_prose(document, text[: opening.start()])
        _add_record(document, record)
    else:
        _add_prose(document, text)
    for head in document.options & document.switches.keys():
        del document.switches[head]
    for place, passage in enumerate(document.passages):
        passage.place = place
        document.words |= passage.words
        document.values |= passage.values
    return document


_read_cached = lru_cache(maxsize=128)(_read)


def read(text: str) -> Document:
    """Parse a source. The result is cached and shared, so do not change it."""
    return _read_cached(text) if len(text) < 50_000 else _read(text)
