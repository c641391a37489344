import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import afaudit
from afaudit.errors import ReportFailed
from afaudit.present.html import RESULT_MIME
from tests.conftest import ROOT
from tests.traces import MARKUP, action

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def test_the_report_draws_offline_and_shows_markup_as_text(traces, load, browser):
    traces.many(60, agent=MARKUP, topic=MARKUP)
    for minute in range(60, 70):
        session = traces.session(minute * 60, agent=MARKUP, channel=MARKUP, version=MARKUP)
        session.turn(action(MARKUP, fails="SECRET"), topic=MARKUP, text="SECRET")
    report = load(traces).report()
    page = browser.new_context(offline=True).new_page()
    events = []
    for name in ("request", "console", "dialog", "pageerror"):
        page.on(name, lambda event: events.append(getattr(event, "url", event)))
    page.goto(report.path.absolute().as_uri())

    assert events == [report.path.absolute().as_uri()]
    assert page.locator("script, img").count() == 0
    assert page.get_by_role("cell", name=MARKUP).first.is_visible()
    assert page.locator("svg text", has_text=MARKUP).count() >= 3
    charts = page.locator("#reliability svg").all()
    assert len(charts) == 4
    assert all(chart.bounding_box()["height"] > 50 for chart in charts)
    assert all(chart.locator("path > title").count() for chart in charts)
    text = page.inner_text("body")
    assert (report.verdict, "Breach" in text, "result." in text) == ("breach", True, False)
    assert "From imported files, whose newest row is" in text
    assert not any("SECRET" in path.read_text() for path in Path("reports").iterdir())


def edit_notebook(code):
    afaudit.init()
    notebook = nbformat.read("notebooks/reliability.ipynb", 4)
    notebook.metadata.kernelspec.name = "long-gone"
    notebook.cells.append(nbformat.v4.new_code_cell(code))
    nbformat.write(notebook, "notebooks/reliability.ipynb")


def test_an_edited_notebook_runs_and_a_failing_one_keeps_the_last_report(reference):
    edit_notebook("print('<b>', len(result.tables['incidents']), 'found')")
    report = reference.report("reliability", agent="Billing_Agent", include_text=True)
    html = report.path.read_text()
    assert (report.verdict, "&lt;b&gt; 1 found" in html) == ("pass", True)
    assert "Includes raw text" in html
    edit_notebook("1 / 0")
    with pytest.raises(ReportFailed, match="ZeroDivisionError"):
        reference.report("reliability")
    assert report.path.read_text() == html
    with pytest.raises(ReportFailed, match="overwrite the notebooks"):
        reference.report(out="notebooks")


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
    assert shown == reference.audit("reliability", since="2026-11-05").to_dict()


def test_plain_papermill_refuses_a_mistyped_parameter(reference):
    ran = papermill("-p", "store", reference.path, "-p", "sinse", "2026-11-05")
    assert ran.returncode != 0
    assert "no parameter 'sinse'. Did you mean 'since'?" in ran.stderr


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_notebooks_are_committed_without_outputs(path):
    assert not any(cell.get("outputs") for cell in json.loads(path.read_text())["cells"])
