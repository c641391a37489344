"""Which store is meant when none is named."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from afaudit.errors import BadSetting

DEFAULT_STORE, DEMO_STORE = Path("afaudit.duckdb"), Path("afaudit-demo.duckdb")
DEFAULT_CONFIG = Path("afaudit.toml")
REPORTING = "AFAUDIT_REPORTING"


class Reporting(NamedTuple):
    """What a report tells the kernels of its notebooks."""

    store: str
    config: str
    include_text: bool
    is_scheduled: bool


def reporting() -> Reporting | None:
    """None, unless this is the kernel of a report's notebook."""
    told = os.environ.get(REPORTING)
    return Reporting(*json.loads(told)) if told else None


def hides_text() -> bool:
    """Whether what is shown goes into a report that must have no customer's words."""
    told = reporting()
    return told is not None and not told.include_text


def refuse_in_report(what: str) -> None:
    if hides_text():
        raise BadSetting(
            f"{what} hold customers' words, so a report needs --include-text for them."
        )


def is_notebook() -> bool:
    return "ipykernel" in sys.modules


def home() -> Path:
    """A notebook runs in its own folder, so its project is the nearest one around that."""
    here = Path.cwd()
    # A stray demo must not hide a real project further up.
    for marks in ((DEFAULT_STORE, DEFAULT_CONFIG), (DEMO_STORE,)) if is_notebook() else ():
        for folder in (here, *here.parents):
            if any((folder / name).exists() for name in marks):
                return folder
    return here


def own_config(store: Path) -> Path:
    """The settings that belong to this store alone."""
    return store.with_name(f"{store.name}.toml")


def usual_config(store: Path) -> Path | None:
    found = own_config(store), store.parent / DEFAULT_CONFIG, home() / DEFAULT_CONFIG
    return next(filter(Path.exists, found), None)


def options_for(store: Path, config: Path | None) -> list[str]:
    """What a command that is run here needs, to open this store with these settings."""
    options = [] if store == DEFAULT_STORE.absolute() else ["--store", os.path.relpath(store)]
    if config and config != usual_config(store):
        options += ["--config", os.path.relpath(config)]
    return options
