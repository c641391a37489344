"""Which notebooks a report runs, and running them with papermill. One that fails stops no other."""

import json
import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager
lazy import papermill

from afaudit.audits import AUDITS, Selection
from afaudit.audits.core.result import AuditResult
from afaudit.audits.core.scope import Scope
from afaudit.present.html import RESULT_MIME
from afaudit.present.transport import decode
from afaudit.progress import step
from afaudit.project import Reporting
from afaudit.report.kernel import kernel

BUILT_IN = Path(str(files("afaudit.notebooks")))
JOIN_TAG = "report"


@dataclass(frozen=True)
class Executed:
    notebook: dict[str, Any] | None
    result: AuditResult | None = None
    # The first goes into the report. An exception's own words may quote a customer.
    failure: str | None = None
    detail: str = ""


def choose(selection: Selection, folder: Path | None) -> tuple[dict[str, Path], list[Path]]:
    """Those to run, and those that the user added but that do not ask to join."""
    own = {file.stem: file for file in sorted(folder.glob("[!._]*.ipynb"))} if folder else {}
    audits = {name: own.get(name, BUILT_IN / f"{name}.ipynb") for name in selection.monitored}
    added = [file for file in own.values() if not (BUILT_IN / file.name).exists()]
    if selection.names != list(AUDITS):
        return audits, []
    joining = {file.stem: file for file in added if _asks_to_join(file)}
    return audits | joining, [file for file in added if file.stem not in joining]


def _asks_to_join(source: Path) -> bool:
    try:
        return bool(_tagged(source, JOIN_TAG))
    except ValueError, LookupError, TypeError:
        # It may have asked before it was damaged, so it is run and reported as a failure.
        return True


def _tagged(source: Path, tag: str) -> list[dict[str, Any]]:
    cells = json.loads(source.read_bytes())["cells"]
    return [cell for cell in cells if tag in cell["metadata"].get("tags", ())]


def execute(
    source: Path,
    target: Path,
    scope: Scope,
    parameters: Mapping[str, Any],
    shared: KernelManager,
    reporting: Reporting,
) -> Executed:
    """Ours share a kernel, which saves seconds each. A user's code gets one to itself."""
    original = BUILT_IN / source.name
    is_ours = original.exists() and original.read_bytes() == source.read_bytes()
    try:
        # A notebook that the user added gets only the parameters that it declares.
        declared = parameters if original.exists() else _declared(source)
        with (
            step(f"Running {source.name}"),
            nullcontext(shared) if is_ours else kernel(reporting) as manager,
        ):
            notebook = papermill.execute_notebook(
                str(source),
                str(target),
                parameters={name: value for name, value in parameters.items() if name in declared},
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=manager,
            )
    except papermill.PapermillExecutionError as error:
        failure = f"{source.name} failed in cell {error.cell_index + 1} with {error.ename}."
        return Executed(None, failure=failure, detail=error.evalue)
    except Exception as error:  # Such as a file that is no notebook, or a kernel that died.
        return Executed(
            None, failure=f"{source.name} failed with {type(error).__name__}.", detail=str(error)
        )
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", ()))
    result = next(
        filter(None, (output.get("data", {}).get(RESULT_MIME) for output in outputs)), None
    )
    if source.stem not in AUDITS:
        return Executed(notebook)
    if not result:
        return Executed(
            notebook, failure=f"{source.name} gives no verdict, as no cell shows result.summary()."
        )
    if (result["audit"], result["scope"]) != (source.stem, scope.fingerprint):
        failure = f"{source.name} audits another store, window or agent than the report's."
        return Executed(None, failure=failure, detail="Have it pass on its parameters unchanged.")
    return Executed(notebook, decode(result, AUDITS[source.stem], scope))


def _declared(source: Path) -> set[str]:
    """papermill's own inspection needs a named kernel, and skips any line with two `=`."""
    code = "\n".join("".join(cell["source"]) for cell in _tagged(source, "parameters"))
    return set(re.findall(r"(?m)^(\w+) *[:=]", code))
