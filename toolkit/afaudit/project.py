"""Which store is meant when none is named."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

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


def is_notebook() -> bool:
    return "ipykernel" in sys.modules


def home() -> Path:
    """A notebook runs in its own folder, so its project is the nearest one around that."""
    here = Path.cwd()
    for folder in (here, *here.parents) if is_notebook() else ():
        if any((folder / name).exists() for name in (DEFAULT_STORE, DEFAULT_CONFIG, DEMO_STORE)):
            return folder
    return here


def own_config(store: Path) -> Path:
    """The settings that belong to this store alone."""
    return store.with_name(f"{store.name}.toml")
