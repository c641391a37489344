"""What a notebook needs in order to start: its parameters checked and its store found."""

import ast
from collections.abc import Sequence
from pathlib import Path

from afaudit.api import Store
from afaudit.errors import BadSetting, suggest
from afaudit.project import DEMO_STORE
lazy from afaudit.demo import build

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
    """A blank `store` is this project's. A project with no store yet gets the demo's."""
    found = Store(store or None, config or None)
    if store or found.path.exists():
        return found
    demo = found.path.with_name(DEMO_STORE.name)
    folders = dict.fromkeys((demo.parent, Path.cwd()))
    if others := [
        file for own in folders for file in sorted(own.glob("*.duckdb")) if file.name != demo.name
    ]:
        raise BadSetting(
            f"There is no {found.path.name}, but there is {others[0]}. Name the store that you "
            "mean in this notebook's `store` parameter."
        )
    if not demo.exists():
        build(demo)
    return Store(demo, config or None)
