"""Runs the notebooks with papermill, and writes them out as one HTML file."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.manager import KernelManager

from afaudit.audits import Selection
from afaudit.audits.result import Verdict
from afaudit.audits.scope import Scope
from afaudit.errors import ReportFailed
from afaudit.present.html import RESULT_MIME
from afaudit.present.kernel import kernel
from afaudit.present.page import page

BUILT_IN = Path(str(files("afaudit.notebooks")))


@dataclass(frozen=True)
class Report:
    path: Path
    selection: Selection
    verdicts: Mapping[str, Verdict]

    @property
    def verdict(self) -> Verdict:
        return self.selection.verdict(self.verdicts)

    def exit_code(self, *, strict: bool = False) -> int:
        return self.selection.exit_code(self.verdicts, strict=strict)


def write_report(
    selection: Selection,
    scope: Scope,
    parameters: Mapping[str, Any],
    *,
    notebooks: Path | None,
    out: Path,
) -> Report:
    """A notebook in `notebooks` takes the place of the built-in one of the same name."""
    sources = {name: _source(name, notebooks) for name in selection.names}
    if any(source.parent.resolve() == out.resolve() for source in sources.values()):
        raise ReportFailed(f"The report would overwrite the notebooks in {out}. Use another --out.")
    out.mkdir(parents=True, exist_ok=True)
    # Nothing replaces the last report until all of this one is ready.
    with TemporaryDirectory(prefix=".draft-", dir=out) as folder, kernel() as manager:
        draft = Path(folder)
        executed = {
            name: _execute(source, draft / source.name, parameters, manager)
            for name, source in sources.items()
        }
        results = {name: _result_of(notebook, sources[name]) for name, notebook in executed.items()}
        (draft / "index.html").write_text(
            page(executed, results, selection, scope), encoding="utf-8"
        )
        for file in list(draft.iterdir()):
            file.replace(out / file.name)
    return Report(
        out / "index.html", selection, {name: one["verdict"] for name, one in results.items()}
    )


def _source(audit: str, notebooks: Path | None) -> Path:
    name = f"{audit}.ipynb"
    return notebooks / name if notebooks and (notebooks / name).exists() else BUILT_IN / name


def _execute(
    source: Path, target: Path, parameters: Mapping[str, Any], manager: KernelManager
) -> dict[str, Any]:
    import papermill

    try:
        executed = papermill.execute_notebook(
            str(source),
            str(target),
            parameters=dict(parameters),
            kernel_name="python3",
            language="python",
            progress_bar=False,
            request_save_on_cell_execute=False,
            km=manager,
        )
    except papermill.PapermillExecutionError as error:
        raise ReportFailed(
            f"{source} failed in cell {error.cell_index + 1}: {error.ename}: {error.evalue}"
        ) from None
    except ValueError as error:
        raise ReportFailed(
            f"{source} is not a notebook: {error}. Delete it to use the built-in one."
        ) from None
    return dict(executed)


def _result_of(notebook: dict[str, Any], source: Path) -> dict[str, Any]:
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if result := output.get("data", {}).get(RESULT_MIME):
                return dict(result)
    raise ReportFailed(f"{source} gives no verdict. One of its cells must show `result.summary()`.")
