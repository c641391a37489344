"""Temporary folders. They may hold customers' text, so none is left behind for long."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from typing import BinaryIO
lazy import fcntl

# A folder's owner keeps this file locked. The system unlocks it when the owner dies.
MARKER = "afaudit-in-use"
_OWN: set[Path] = set()


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """An empty, private folder among the temporary files, or hidden in `parent`."""
    remove_abandoned(parent)
    with removing_on_termination():
        folder = Path(mkdtemp(prefix=_prefix(parent), dir=parent)).absolute()
        _OWN.add(folder)
        try:
            with (folder / MARKER).open("wb") as marker:
                _lock(marker, wait=True)
                # Without `files`, a folder is too new to be judged by its lock.
                (folder / "files").mkdir()
                yield folder / "files"
        finally:
            _remove(folder)
            _OWN.discard(folder)


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove the folders of processes that were killed."""
    for marker in Path(parent or gettempdir()).glob(f"{_prefix(parent)}*/{MARKER}"):
        # A folder that is in use, or is another user's, refuses.
        with suppress(OSError):
            if marker.parent not in _OWN and any(marker.parent.glob("files*")):
                with marker.open("rb+") as file:
                    _lock(file, wait=False)
                if sys.platform == "win32":
                    marker.unlink()  # Windows refuses this while the owner has it open.
                _remove(marker.parent)


@contextmanager
def removing_on_termination() -> Iterator[None]:
    """Remove our folders before a signal ends the process. A program's own handlers stay."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [
        number
        for number in signal.Signals
        if is_main
        and number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) == signal.SIG_DFL
    ]
    for number in numbers:
        signal.signal(number, _terminate)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _prefix(parent: Path | None) -> str:
    return ".draft-" if parent else "afaudit-"


def _terminate(number: int, _: object) -> None:
    for folder in list(_OWN):
        _remove(folder)
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


def _remove(folder: Path) -> None:
    # Renaming first stops a thread that is still at work from adding files.
    with suppress(OSError):
        (folder / "files").rename(folder / "files-to-remove")
    shutil.rmtree(folder / "files-to-remove", ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)


def _lock(file: BinaryIO, *, wait: bool) -> None:
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
