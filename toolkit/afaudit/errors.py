"""Every expected failure. A message says what is wrong and what to do next."""

import errno
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

_FILE_REMEDIES: dict[int | None, str] = {
    errno.ENOENT: "Check the path.",
    errno.EEXIST: "A file stands where a folder is needed. Check the path.",
    errno.ENOSPC: "Free some space and try again.",
    errno.EROFS: "Choose a place that can be written.",
}


class AfauditError(Exception):
    """Base of all errors that afaudit raises on purpose."""

    def _render_traceback_(self) -> list[str]:
        # IPython's hook: a notebook shows the message instead of our stack.
        return [f"{type(self).__name__}: {self}"]


class BadSetting(AfauditError):
    """A setting, option or notebook parameter is mistyped or out of range."""


class BadFile(AfauditError):
    """An export cannot be read without guessing."""


class Conflict(BadFile):
    """An export contradicts values that should never change."""


class FileUnusable(AfauditError, OSError):
    """The system refused to read or write a file."""


class BadQuery(AfauditError):
    """SQL from the user failed, or would do more than read."""


class BadStore(AfauditError):
    """The store is missing, damaged, foreign or from a newer release."""


class StoreBusy(AfauditError):
    """Another process kept the store for longer than we wait."""


class WrongOrg(AfauditError):
    """Rows from one org were offered to the store of another."""


class NotFound(AfauditError):
    """No audit, agent, session, table or chart has this name."""


class OrgError(AfauditError):
    """The org did not give what was asked of it. Only `code` is safe to share."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code or type(self).__name__


class Refused(OrgError):
    """The org understood the request, and asking again would get the same answer."""


class Unavailable(Refused):
    """The table is switched off, or the user may not read it, or it has only these `columns`."""

    def __init__(self, message: str, code: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message, code)
        self.columns = list(columns)


class QueryTimeout(OrgError):
    """A query took too long; a narrower one may not."""


class ReadInterrupted(OrgError):
    """A result was lost or cut short; the same query may succeed."""


class OrgHalt(OrgError):
    """No further call can or should be made: the login failed, or the allowance is nearly spent."""


class ReportFailed(AfauditError):
    """The report has nowhere safe to go, or its month cannot be closed."""


class WebhookFailed(AfauditError):
    """A receiver did not take a message."""


@contextmanager
def using_files() -> Iterator[None]:
    """Turn the system's complaint about a file into one of ours. It also works as a decorator."""
    try:
        yield
    except OSError as error:
        if isinstance(error, AfauditError):
            raise
        remedy = _FILE_REMEDIES.get(error.errno, "Check the path and its permissions.")
        cause = error.strerror or str(error)
        raise FileUnusable(f"Cannot use {error.filename or 'a file'}: {cause}. {remedy}") from error


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    choices = sorted(known)
    if close := get_close_matches(name, choices, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none."
