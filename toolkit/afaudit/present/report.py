"""Runs the notebooks, and writes them out as one HTML file, with JSON and a Markdown summary."""

import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from afaudit.audits import Selection
from afaudit.audits.overview import Background, gather
from afaudit.audits.result import AuditResult, Verdict
from afaudit.audits.scope import Scope
from afaudit.database import Database
from afaudit.errors import ReportFailed
from afaudit.present import notebooks
from afaudit.present.kernel import kernel
from afaudit.present.overview import Overview
from afaudit.present.page import page
from afaudit.present.plain import to_json
from afaudit.present.results import as_json, document
from afaudit.scratch import scratch

# Past this, the notebooks and the overview would each fill DuckDB's memory, so they take turns.
LARGE_STORE_BYTES = 10 * 2**30


@dataclass(frozen=True)
class Report:
    path: Path
    selection: Selection
    overview: Overview
    # What could not run, in full. These may quote data, so the report has only their gist.
    errors: Sequence[str]

    @property
    def verdict(self) -> Verdict:
        return self.overview.verdict

    def exit_code(self, *, strict: bool = False) -> int:
        verdicts = {name: result["verdict"] for name, result in self.overview.results.items()}
        code = self.selection.exit_code(verdicts, strict=strict)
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

    def do_the_rest() -> tuple[Background, list[AuditResult]]:
        # The charts are slow to load, so that happens here while the notebooks run.
        import_module("afaudit.present.charts.timeline")
        with reading() as database:
            return gather(database, scope), selection.run(database, scope, only_unmonitored=True)

    # Nothing replaces the last report until all of this one is ready.
    with (
        scratch(out) as draft,
        kernel() as shared,
        ThreadPoolExecutor(1) as pool,
    ):
        rest = pool.submit(do_the_rest)
        if Path(parameters["store"]).stat().st_size > LARGE_STORE_BYTES:
            wait([rest])
        executed = {
            name: notebooks.execute(source, draft / source.name, parameters, shared)
            for name, source in notebooks.choose(selection, folder).items()
        }
        background, unmonitored = rest.result()
        found = {name: one.result for name, one in executed.items()} | {
            one.name: as_json(one) for one in unmonitored
        }
        results = {
            name: found[name] or as_json(AuditResult(name, scope, "no_data"))
            for name in selection.names
        }
        verdict = selection.verdict({name: result["verdict"] for name, result in results.items()})
        failed = [one for one in executed.values() if one.failure]
        overview = amend(
            Overview(
                scope, verdict, results, background, failures=[str(one.failure) for one in failed]
            )
        )
        for file, text in {
            "results.json": to_json(
                document(scope, verdict, results) | {"overview": overview.to_dict()}
            ),
            "summary.md": overview.markdown(),
            "index.html": page(
                overview, {name: one.notebook for name, one in executed.items() if one.notebook}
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
        [f"{one.failure} {one.detail}".strip() for one in failed],
    )


def _remove_last_notebooks(out: Path) -> None:
    """One that this report does not replace would be taken for its own, and may hold raw text."""
    for file in out.glob("*.ipynb"):
        if re.search(rb'"output_path": "[^"]*\.draft-', file.read_bytes()):
            file.unlink()
