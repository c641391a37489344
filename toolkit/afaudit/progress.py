"""Says what a long command is doing. Only the command line shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Each is told the step that is under way, or None when there is none.
listeners: list[Callable[[str | None], None]] = []
_steps: list[str] = []


@contextmanager
def step(words: str) -> Iterator[None]:
    """Nothing may be printed or asked inside a step."""
    _steps.append(words)
    try:
        _tell()
        yield
    finally:
        _steps.pop()
        _tell()


def _tell() -> None:
    for listener in listeners:
        listener(_steps[-1] if _steps else None)
