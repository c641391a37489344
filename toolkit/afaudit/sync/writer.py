"""Shares the store's connection between threads."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import Lock

from afaudit.database import Database

# The store closes briefly after a long hold, so that a waiting notebook can open it.
LONGEST_HOLD_SECONDS, PAUSE_SECONDS = 2, 0.06


class SharedWriter:
    """Keeps the store open while threads queue, since opening costs more than a commit."""

    def __init__(self, writing: Callable[[], AbstractContextManager[Database]]) -> None:
        self._writing, self._lock = writing, Lock()
        self._queue: list[None] = []
        self._open: tuple[Database, ExitStack, float] | None = None

    @contextmanager
    def __call__(self) -> Iterator[Database]:
        self._queue.append(None)
        with self._lock:
            self._queue.pop()
            if not self._open:
                stack = ExitStack()
                self._open = stack.enter_context(self._writing()), stack, time.monotonic()
            (database, stack, opened_at), self._open = self._open, None
            with stack:
                yield database
                is_overdue = time.monotonic() - opened_at > LONGEST_HOLD_SECONDS
                if self._queue and not is_overdue:
                    self._open = database, stack.pop_all(), opened_at
            if is_overdue:
                time.sleep(PAUSE_SECONDS)
