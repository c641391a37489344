"""Finds the identifiers of a person in text: email addresses, phone numbers and record ids.

The purge list holds only hashes, so nothing can be searched for directly. Instead a person and a
text are each reduced to forms, and a form that both have is a mention.
"""

from collections.abc import Iterator

from afaudit.errors import BadSetting
from afaudit.people import emails, phones, records
from afaudit.people.forms import Mention, Person
from afaudit.people.text import plain

__all__ = ["Person", "mentions", "person"]


def person(identifier: str) -> Person:
    text = plain(identifier).strip()
    found = emails.person(text) or records.person(text) or phones.person(text)
    if not found:
        raise BadSetting(
            "A person is a record id, an email address, or a whole phone number such as "
            "+1 415 555 0132. Nothing was purged."
        )
    return found


def mentions(text: str) -> Iterator[Mention]:
    text = plain(text)
    for kind in (emails, records, phones):
        yield from kind.mentions(text)
