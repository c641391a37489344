"""Searches the store's text, ids and names for people."""

import re
from collections.abc import Callable, Collection, Sequence
from hashlib import sha256

from afaudit.database import Database, Row, query
lazy from afaudit.people import Person, mentions


def _hasher(database: Database) -> Callable[[str], str]:
    """Return a hash function that matches the macro `keyed`."""
    key = database.row(query("purge/state"))["purge_key"]
    return lambda form: sha256(f"{key}{form}".encode()).hexdigest()


def search_listed(database: Database) -> list[Row]:
    """Mentions of the people on the purge list, in the loads since the last sweep."""
    hashes = {hash for (hash,) in database.tuples("select hash from purges where kind = 'person'")}
    swept = database.row(query("purge/state"))["swept_load_id"]
    hits = _search(database, hashes, swept, None)
    # Nine digits may be someone else's, so they take nothing that version 2 itself left alone.
    return [hit for hit in hits if swept >= 0 or not re.fullmatch(r"\d{9}", hit["form"])]


def search(database: Database, people: Sequence[Person], after_load: int = -1) -> list[Row]:
    hashes = set(map(_hasher(database), (form for person in people for form in person.forms)))
    return _search(database, hashes, after_load, "|".join(person.clue for person in people))


def _search(
    database: Database, hashes: Collection[str], after_load: int, clues: str | None
) -> list[Row]:
    if not hashes:
        return []
    keyed = _hasher(database)
    pieces = database.stream(query("purge/searched"), after_load=after_load, clues=clues)
    return [
        {"piece": piece, "form": form, "hash": hash, "written": written}
        for (piece,) in pieces
        for form, written in mentions(piece)
        if (hash := keyed(form)) in hashes
    ]
