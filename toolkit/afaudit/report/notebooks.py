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
from afaudit.report.kernel import kernel

BUILT_IN = Path(str(files("afaudit.notebooks")))


@dataclass(frozen=True)
class Executed:
    notebook: dict[str, Any] | None
    result: AuditResult | None = None
    # The first goes into the report. An exception's own words may quote a customer.
    failure: str | None = None
    detail: str = ""


def choose(selection: Selection, folder: Path | None) -> dict[str, Path]:
    """Each audit's notebook, or the user's copy of it, and then those that the user added."""
    own = {file.stem: file for file in sorted(folder.glob("[!._]*.ipynb"))} if folder else {}
    added = {name: file for name, file in own.items() if not (BUILT_IN / file.name).exists()}
    audits = {name: own.get(name, BUILT_IN / f"{name}.ipynb") for name in selection.monitored}
    return audits | (added if selection.names == list(AUDITS) else {})


def execute(
    source: Path, target: Path, scope: Scope, parameters: Mapping[str, Any], shared: KernelManager
) -> Executed:
    """Ours share a kernel, which saves seconds each. A user's code gets one to itself."""
    original = BUILT_IN / source.name
    is_ours = original.exists() and original.read_bytes() == source.read_bytes()
    try:
        # A notebook that the user added gets only the parameters that it declares.
        declared = parameters if original.exists() else _declared(source)
        with nullcontext(shared) if is_ours else kernel(is_scheduled=scope.is_scheduled) as manager:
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
    cells = json.loads(source.read_bytes())["cells"]
    tagged = (cell for cell in cells if "parameters" in cell["metadata"].get("tags", ()))
    code = "\n".join("".join(cell["source"]) for cell in tagged)
    return set(re.findall(r"(?m)^(\w+) *[:=]", code))
