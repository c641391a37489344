"""What a notebook needs in order to start: its parameters checked and its store found."""

import ast
import os
from collections.abc import Sequence
from pathlib import Path

from afaudit.api import DEFAULT_STORE, Store
from afaudit.errors import BadSetting, suggest
from afaudit.settings import DEFAULT_CONFIG, SCHEDULED
lazy from afaudit.demo import DEMO_CONFIG, DEMO_STORE, fill

INJECTED = "# Parameters\n"


def check_parameters(cells: Sequence[str]) -> None:
    """Refuse a parameter that the notebook does not declare, of which papermill only warns.

    `cells` is IPython's `In`. papermill's cell comes straight after the one with the defaults.
    """
    injected = [number for number, cell in enumerate(cells) if cell.startswith(INJECTED)]
    if injected and (declared := _assigned(cells[injected[-1] - 1])):
        for name in sorted(_assigned(cells[injected[-1]]) - declared):
            raise BadSetting(f"This notebook has no parameter {name!r}. {suggest(name, declared)}")


def _assigned(cell: str) -> set[str]:
    nodes = ast.walk(ast.parse(cell))
    return {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}


def find_store(store: str, config: str) -> Store:
    """A blank `store` is this project's: here, or above `notebooks`. With none yet, the demo's."""
    if store:
        found = Store(store, config or None)
        found.is_scheduled = bool(os.environ.get(SCHEDULED))
        return found
    home = Path("..") if Path.cwd().name == "notebooks" and not DEFAULT_STORE.exists() else Path()
    settings = config or (home / DEFAULT_CONFIG if (home / DEFAULT_CONFIG).exists() else None)
    if (home / DEFAULT_STORE).exists():
        return Store(home / DEFAULT_STORE, settings)

    demo = Store(home / DEMO_STORE, settings or DEMO_CONFIG)
    if not demo.path.exists():
        fill(demo)
    return demo
