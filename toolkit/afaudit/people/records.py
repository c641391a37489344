"""Salesforce record ids. The short form is case-sensitive, and the long one is not."""

import re
from collections.abc import Iterator

from afaudit.people.forms import Mention, Person

_ID = re.compile(r"(?<![a-zA-Z0-9])[a-zA-Z0-9]{15}(?:[a-zA-Z0-5]{3})?(?![a-zA-Z0-9])")
# Each of the last three characters says which of five letters are capitals.
_CASE_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"


def person(text: str) -> Person | None:
    letters = text[:15].lower()
    return Person(letters, set(_forms(text)), {f"~{letters}"}) if _ID.fullmatch(text) else None


def mentions(text: str) -> Iterator[Mention]:
    for id in _ID.findall(text):
        yield from ((form, id) for form in _forms(id))
        if _has_lost_its_case(id):
            yield f"~{id[:15].lower()}", id


def _forms(id: str) -> Iterator[str]:
    yield id[:15]
    if len(id) == 18:
        yield id.lower()
        if _has_lost_its_case(id):
            capitals = sum(_CASE_DIGITS.index(id[15 + at].upper()) << 5 * at for at in range(3))
            yield "".join(
                id[at].upper() if capitals >> at & 1 else id[at].lower() for at in range(15)
            )


def _has_lost_its_case(id: str) -> bool:
    return id in (id.lower(), id.upper())
