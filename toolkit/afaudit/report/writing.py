"""Runs the notebooks, and writes them out as one HTML file, with JSON and a Markdown summary."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from afaudit.audits import AUDITS, Selection
from afaudit.audits.core.result import AuditResult, Verdict
from afaudit.audits.core.scope import Scope
from afaudit.audits.overview import Background, gather
from afaudit.database import Database
from afaudit.errors import ReportFailed
from afaudit.present.conversation import Conversation, read_conversations
from afaudit.present.overview import Overview
from afaudit.present.results import document
from afaudit.project import Reporting, options_for
from afaudit.report import notebooks
from afaudit.report.kernel import kernel
from afaudit.report.page import page
from afaudit.scratch import scratch
from afaudit.serialise import to_json

# Past this, the notebooks and the overview would each fill DuckDB's memory, so they take turns.
LARGE_STORE_BYTES = 10 * 2**30


@dataclass(frozen=True)
class Report:
    """What `report` wrote. `path` is None for a run with no report."""

    path: Path | None
    selection: Selection
    overview: Overview
    # What could not run, in full. These may quote data, so the report has only their gist.
    errors: Sequence[str]
    # The notebooks that ran, and those of the user's that did not ask to.
    notebooks: Sequence[Path] = ()
    left_out: Sequence[Path] = ()

    @property
    def verdict(self) -> Verdict:
        return self.overview.verdict

    def exit_code(self, *, strict: bool = False) -> int:
        code = self.selection.exit_code(self.overview.results, strict=strict)
        return 2 if self.errors and code != 1 else code


def write_report(
    selection: Selection,
    scope: Scope,
    reading: Callable[[], AbstractContextManager[Database]],
    parameters: Mapping[str, Any],
    folder: Path | None,
    out: Path,
    amend: Callable[[Overview], Overview],
) -> Report:
    """`folder` has the user's notebooks, and `amend` has the last word on the first screen."""
    if folder and folder.resolve() == out.resolve():
        raise ReportFailed(f"The report would overwrite the notebooks in {out}. Use another --out.")
    out.mkdir(parents=True, exist_ok=True)

    def do_the_rest() -> tuple[Background, dict[str, AuditResult]]:
        # The charts are slow to load, so that happens here while the notebooks run.
        import_module("afaudit.present.timeline")
        with reading() as database:
            return gather(database, scope), selection.run_unmonitored(database, scope)

    def read(ids: list[str]) -> dict[str, Conversation]:
        with reading() as database:
            return read_conversations(database, ids, scope.zone)

    sources, left_out = notebooks.choose(selection, folder)
    shared_with = Reporting(
        parameters["store"], parameters["config"], scope.options.include_text, scope.is_scheduled
    )
    config = Path(parameters["config"]) if parameters["config"] else None
    store_options = options_for(Path(parameters["store"]), config)
    # Nothing replaces the last report until all of this one is ready.
    with (
        scratch(out) as draft,
        kernel(shared_with, is_ours=True) as shared,
        ThreadPoolExecutor(1) as pool,
    ):
        rest = pool.submit(do_the_rest)
        if Path(scope.path).stat().st_size > LARGE_STORE_BYTES:
            wait([rest])
        executed = {
            name: notebooks.execute(
                source, draft / source.name, scope, parameters, shared, shared_with
            )
            for name, source in sources.items()
        }
        background, unmonitored = rest.result()
        found = {name: run.result for name, run in executed.items()} | unmonitored
        results = {
            name: found[name]
            or AuditResult(AUDITS[name], scope, "no_data", notes=("Its notebook failed.",))
            for name in selection.names
        }
        verdict = selection.verdict(results)
        failed = [run for run in executed.values() if run.failure]
        overview = amend(
            Overview(
                scope, verdict, results, background, failures=[str(run.failure) for run in failed]
            )
        )
        for file, text in {
            "results.json": to_json(
                document(scope, verdict, results) | {"overview": overview.to_dict()}
            ),
            "summary.md": overview.markdown(),
            "index.html": page(
                overview,
                {name: run.notebook for name, run in executed.items() if run.notebook},
                read,
                store_options,
            ),
        }.items():
            (draft / file).write_text(text, encoding="utf-8")
        _remove_last_notebooks(out)
        for written in list(draft.iterdir()):
            written.replace(out / written.name)
    return Report(
        out / "index.html",
        selection,
        overview,
        [f"{run.failure} {run.detail}".strip() for run in failed],
        list(sources.values()),
        left_out,
    )


def _remove_last_notebooks(out: Path) -> None:
    """One that this report does not replace would be taken for its own, and may hold raw text."""
    for file in filter(is_executed_notebook, list(out.glob("*.ipynb"))):
        file.unlink()


def is_executed_notebook(file: Path) -> bool:
    """Whether a report wrote it. A copy that someone saved under another name is theirs."""
    found = re.search(rb'"output_path": ("[^"]*\.draft-[^"]*")', file.read_bytes())
    return bool(found and Path(json.loads(found[1])).name == file.name)
