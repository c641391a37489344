import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from papermill import execute_notebook
from polars.testing import assert_frame_equal

import afaudit
from afaudit.audits import AUDITS
from afaudit.errors import ReportFailed
from afaudit.present.html import RESULT_MIME
from afaudit.present.transport import as_json, decode
from afaudit.report.kernel import kernel
from afaudit.simulator import Agent, simulate
from tests.audits.planted import HEALTHY, ORGS, OUTAGE, SETTINGS
from tests.conftest import ROOT
from tests.traces import MARKUP

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A report on a simulated org, with markup in every name and text that a customer controls."""
    folder = tmp_path_factory.mktemp("marked")
    agents = (Agent(MARKUP, 120, topics=(MARKUP,), ungrounded_rate=0.1),)
    org = simulate(
        replace(
            HEALTHY, agents=agents, faults=(replace(OUTAGE, agent=MARKUP),), defects=tuple(ORGS[0])
        )
    )
    names = r"(Class.Name|EntryPoint|Object|(Subscriber|EventType|Step|model|ChannelType)__c)$"
    for name, frame in org.tables.items():
        columns = [column for column in frame.columns if re.search(names, column)]
        org.tables[name] = frame.with_columns(pl.col(columns) + MARKUP)
    declared = f"[[declared]]\nsince = 2026-11-03\nuntil = 2026-11-04\nreason = '{MARKUP}'\n"
    (folder / "afaudit.toml").write_text(
        declared + SETTINGS.replace("tests.soak", f"tests.'{MARKUP}'")
    )
    store = afaudit.open(folder / "store.duckdb", folder / "afaudit.toml")
    store.import_files(org.export(folder / "export"))
    return store, store.report(out=folder / "report", notebooks=None)


@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_draws_offline_accessibly_and_shows_markup_as_text(marked, browser, width):
    address = marked[1].path.as_uri()
    page = browser.new_context(offline=True, viewport={"width": width, "height": 900}).new_page()
    events = []
    for name in ("request", "console", "dialog", "pageerror"):
        page.on(name, lambda event: events.append(getattr(event, "url", event)))
    page.goto(address)

    assert events == [address]
    assert page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for audit in AUDITS:
        assert MARKUP in page.inner_text(f"#{audit}")
        assert page.locator(f"#{audit} svg path > title").count()
    assert page.locator("svg text", has_text=MARKUP[:20]).count() >= 3
    assert "result." not in page.inner_text("body")
    violations = Axe().run(page).response["violations"]
    assert [one["id"] for one in violations if one["impact"] in ("serious", "critical")] == []
    if width > 1000:
        assert page.locator(".finding").nth(2).bounding_box()["y"] < 900


def test_the_html_the_json_and_the_exit_code_agree_and_repeat(marked):
    store, report = marked
    written = json.loads(report.path.with_name("results.json").read_text())
    overview = written.pop("overview")
    assert written == json.loads(store.check().to_json())
    verdicts = [written["verdict"], *(audit["verdict"] for audit in written["audits"].values())]
    assert re.findall(r'data-verdict="(\w+)"', report.path.read_text()) == verdicts
    assert (written["verdict"], report.exit_code()) == ("breach", 1)
    # The nightly job fails in the outage too, as it does every night.
    assert overview["tables"]["timeline"][0]["came_with"] == "nothing unusual"
    assert "<img" not in report.path.with_name("summary.md").read_text().replace("\\<", "")


def edit_notebook(name, code):
    notebook = nbformat.read(f"notebooks/{name}.ipynb", 4)
    notebook.metadata.kernelspec.name = "long-gone"
    notebook.cells.append(nbformat.v4.new_code_cell(code))
    nbformat.write(notebook, f"notebooks/{name}.ipynb")


def test_edited_and_added_notebooks_run_and_one_that_fails_stops_no_other(traces, load, run):
    store = load(traces.many(60))
    afaudit.init()
    edit_notebook("reliability", "print('<b>', len(result.conversations()), 'found')")
    edit_notebook("grounding", "{}[chr(83) + 'ECRET']")
    cell = nbformat.v4.new_code_cell
    cells = [cell("agent = ''", metadata={"tags": ["parameters"]}), cell("print('Mine:', agent)")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "notebooks/mine.ipynb")
    Path("notebooks/broken.ipynb").write_text("{")
    ran = run("report", "--store", store.path, "--agent", "Agent")
    html = Path("reports/index.html").read_text()
    assert (ran.code, "SECRET" in ran.err, "SECRET" in html) == (2, True, False)
    for words in (
        "&lt;b&gt; 60 found",
        "Mine: Agent",
        "grounding.ipynb failed in cell",
        "broken.ipynb failed",
        'data-verdict="no_data"',
    ):
        assert words in html
    shutil.copy("notebooks/tour.ipynb", "reports")
    store.report("reliability", notebooks=None)
    assert {file.stem for file in Path("reports").glob("*.ipynb")} == {"reliability", "tour"}
    with pytest.raises(ReportFailed, match="overwrite the notebooks"):
        store.report(out="notebooks")


def papermill(*arguments):
    command = [sys.executable, "-m", "papermill", ROOT / "notebooks/reliability.ipynb", "out.ipynb"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


def test_plain_papermill_gives_the_figures_of_check(reference):
    ran = papermill(
        "-p", "store", reference.path, "-p", "since", "2026-11-05", "-p", "include_test", "false"
    )
    assert ran.returncode == 0, ran.stderr
    outputs = [
        out for cell in nbformat.read("out.ipynb", 4).cells for out in cell.get("outputs", ())
    ]
    (shown,) = [out.data[RESULT_MIME] for out in outputs if RESULT_MIME in out.get("data", ())]
    result = reference.audit("reliability", since="2026-11-05")
    assert as_json(decode(shown, result.audit, result.scope)) == result.to_dict()


def test_plain_papermill_refuses_a_mistyped_parameter(reference):
    ran = papermill("-p", "store", reference.path, "-p", "sinse", "2026-11-05")
    assert ran.returncode != 0
    assert "no parameter 'sinse'. Did you mean 'since'?" in ran.stderr


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_notebooks_are_committed_without_outputs(path):
    assert not any(cell.get("outputs") for cell in json.loads(path.read_text())["cells"])


def test_every_notebook_runs_under_papermill_on_an_empty_store_and_a_full_one(marked, empty_store):
    others = [path for path in NOTEBOOKS if path.stem not in AUDITS]
    with kernel() as shared:
        for store, paths in ((empty_store, NOTEBOOKS), (marked[0].path, others)):
            for path in paths:
                ran = execute_notebook(
                    path, "out.ipynb", {"store": str(store)}, progress_bar=False, km=shared
                )
                html = "".join(
                    output.get("data", {}).get("text/html", "")
                    for cell in ran.cells
                    for output in cell.get("outputs", ())
                )
                assert ('data-verdict="no_data"' in html) == (
                    store == empty_store and path.stem != "review"
                )


def test_every_result_comes_back_from_its_notebook_with_its_types(marked):
    store, report = marked
    for name, result in store.check().items():
        decoded = report.overview.results[name]
        assert decoded.findings == result.findings
        for table, frame in result.tables.items():
            assert_frame_equal(decoded.tables[table], frame)
            floats = [column for column, type_ in frame.schema.items() if type_.is_float()]
            assert set(floats) - {"mean_quality", "children_a_day"} <= result.audit.columns.keys()


def test_the_commands_scope_wins_over_a_notebooks_own(traces, load, run):
    store = load(traces.many(60).many(40, agent="Broken", fails=True))
    afaudit.init()
    copy = Path("notebooks/reliability.ipynb")
    copy.write_text(copy.read_text().replace('agent = \\"\\"', 'agent = \\"Agent\\"'))
    assert 'agent = \\"Agent' in copy.read_text()
    assert run("report", "reliability", "--store", store.path).code == 1
    copy.write_text(copy.read_text().replace("agent=agent", "agent='Agent'"))
    refused = run("report", "reliability", "--store", store.path)
    assert (refused.code, "audits another store, window or agent" in refused.err) == (2, True)
    assert "what came with them: not known" in Path("reports/index.html").read_text()


def test_a_users_notebook_runs_without_our_start_up_tricks(traces, load):
    cells = [nbformat.v4.new_code_cell("import gc; print('Threshold', gc.get_threshold()[0])")]
    Path("notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "notebooks/mine.ipynb")
    html = load(traces.many(1)).report().path.read_text()
    assert re.search(r"Threshold (\d+)", html)[1] != "200000"
