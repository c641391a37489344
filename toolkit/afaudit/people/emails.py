"""Email addresses. The work is in telling where one ends and the words around it begin."""

import re
from collections.abc import Iterator
from contextlib import suppress

import regex

from afaudit.people.forms import Mention, Person, doubted

_WORD = r"\p{L}\p{M}\p{N}"
_NAME_MARKS = "._+'&*-"
_ADDRESS = regex.compile(rf"[_{_WORD}][{_WORD}{_NAME_MARKS}]*@[{_WORD}-]+(\.[{_WORD}-]+)+")
_NAME_BEFORE = regex.compile(rf"(?r)[{_WORD}{_NAME_MARKS}]{{1,128}}")
_DOMAIN_AFTER = regex.compile(rf"[{_WORD}.-]{{1,128}}")
_LATIN = regex.compile(r"[\p{Latin}0-9]")
# Scripts in which words, or their endings, follow each other with no space.
_UNSPACED = regex.compile(
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)
_BRACKETED = re.compile(r"(?i) ?[\[({](at|dot)[\])}] ?")
_SPOKEN = re.compile(r"(?i) (?:at|@) (?=[\w-]+(?:\.| dot )\w)|@ | @")
_CLOSING_EMPHASIS = re.compile(r"[_*](?!\w)")


def person(text: str) -> Person | None:
    if not _ADDRESS.fullmatch(text):
        return None
    name, domain = text.lower().split("@")
    domains = {domain}
    with suppress(UnicodeError):
        encoded = domain.encode("idna")
        domains |= {encoded.decode(), encoded.decode("idna")}
    clue = max(re.split("[^a-z0-9]", name.partition("+")[0]), key=len)
    return Person(
        clue, {f"{name}@{spelling}" for spelling in domains}, {f"{name.partition('+')[0]}@{domain}"}
    )


def unbracketed(text: str) -> str:
    return _BRACKETED.sub(lambda found: "@" if found[1].lower() == "at" else ".", text)


def mentions(text: str) -> Iterator[Mention]:
    text = unbracketed(text)
    yield from _addresses(text, may_be_sure=True)
    spoken, count = _SPOKEN.subn("@", text)
    if count or "。" in text:
        yield from _addresses(re.sub("(?i) dot |。", ".", spoken), may_be_sure=False)


def _addresses(text: str, *, may_be_sure: bool) -> Iterator[Mention]:
    for at in (found.start() for found in re.finditer("@", text)):
        left, right = _NAME_BEFORE.match(text, 0, at), _DOMAIN_AFTER.match(text, at + 1)
        if not left or not right:
            continue
        is_emphasised = _CLOSING_EMPHASIS.search(text, at - 1)
        written, domains = f"{left[0]}@{right[0]}", list(_domains(right[0]))
        for name, is_sure in _names(left[0].rstrip("*"), is_emphasised=bool(is_emphasised)):
            for domain, is_whole in domains:
                yield (
                    doubted(f"{name}@{domain}".lower(), may_be_sure and is_sure and is_whole),
                    written,
                )
                if "+" in name:
                    yield doubted(f"{name.partition('+')[0]}@{domain}".lower()), written


def _names(run: str, *, is_emphasised: bool) -> Iterator[tuple[str, bool]]:
    """Each end of the run that may be the name, and whether it surely is."""
    for start, first in enumerate(run):
        word = run[:start].rstrip(_NAME_MARKS)
        marks = run[len(word) : start]
        if first in _NAME_MARKS and first != "_":
            continue
        if not word:
            yield run[start:], not {"_", "*"} & set(marks) or is_emphasised
        elif _is_parted(word[-1], marks, first):
            yield run[start:], True
        elif marks or _UNSPACED.match(first):
            yield run[start:], False


def _domains(run: str) -> Iterator[tuple[str, bool]]:
    """Each beginning of the run that may be the domain, and whether it surely is."""
    for stop in range(run.find(".") + 2, len(run) + 1) if "." in run else ():
        last, word = run[stop - 1], run[stop:].lstrip(".-")
        marks = run[stop : len(run) - len(word)]
        if last in ".-":
            continue
        if not word or _is_parted(word[0], marks, last):
            yield run[:stop], True
        elif marks:
            # No top-level domain has a hyphen, and a capital begins the next sentence.
            is_prose = marks == "-" or (word.istitle() and len(word) > 2 and run[:stop].islower())
            yield run[:stop], is_prose and "." not in word.rstrip(".")
        elif _UNSPACED.match(last) or word[0].isdigit() or (last.islower() and word[0].isupper()):
            yield run[:stop], False


def _is_parted(outer: str, marks: str, inner: str) -> bool:
    """Whether an address whose edge is `inner` cannot go on through the marks to `outer`."""
    return ".." in marks or "--" in marks or bool(_LATIN.match(inner) and not _LATIN.match(outer))
