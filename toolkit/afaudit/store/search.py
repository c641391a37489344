"""Searches the store for the people on the purge list."""

from collections.abc import Callable, Collection
from functools import lru_cache
from hashlib import sha256

from afaudit.database import Database, Row, query
lazy from afaudit import people


def hasher(database: Database) -> Callable[[str], str]:
    """The same hash as the macro `keyed`."""
    key = database.row(query("purge/state"))["purge_key"]
    return lambda form: sha256(f"{key}{form}".encode()).hexdigest()


def search(database: Database, after_load: int, others: Collection[str] = ()) -> list[Row]:
    """Mentions of listed people, and of those with these other hashes, in the later loads."""
    wanted = {*others, *(hash for (hash,) in database.tuples(query("purge/people")))}
    if not wanted:
        return []
    keyed = lru_cache(maxsize=1 << 16)(hasher(database))

    @lru_cache(maxsize=256)
    def found_in(text: str) -> set[tuple[str, str]]:
        mentions = people.mentions(text)
        return {(hash, written) for form, written in mentions if (hash := keyed(form)) in wanted}

    rows = database.stream(query("purge/searched"), after_load=after_load, is_new=bool(others))
    return [
        {
            "source": source,
            "key": key,
            "name": None if key else text,
            "hash": hash,
            "written": written,
        }
        for source, key, text in rows
        for hash, written in found_in(text)
    ]
