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
from afaudit.errors import BadSetting, ReportFailed
from afaudit.present.html import RESULT_MIME
from afaudit.present.readings import read
from afaudit.present.tables import COMMON_COLUMNS
from afaudit.present.transport import as_json, decode
from afaudit.project import REPORTING
from afaudit.report.kernel import kernel
from afaudit.simulator import Agent, simulate
from tests.audits.planted import HEALTHY, ORGS, OUTAGE, SETTINGS
from tests.conftest import ROOT
from tests.traces import HOUR, MARKUP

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


def opened(report, browser, width=1280, theme="light"):
    size = {"width": width, "height": 700}
    page = browser.new_context(offline=True, viewport=size, color_scheme=theme).new_page()
    page.events = []
    for name in ("request", "console", "dialog", "pageerror"):
        page.on(name, lambda event: page.events.append(getattr(event, "url", event)))
    page.goto(report.path.as_uri())
    return page


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((own) => own.open = true)")


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_draws_offline_accessibly_and_shows_markup_as_text(
    marked, browser, width, theme
):
    page = opened(marked[1], browser, width, theme)
    banner = page.locator(".verdict").first
    assert all(words in banner.inner_text() for words in ("Breach", MARKUP, "Start with: "))
    assert banner.bounding_box()["y"] + banner.bounding_box()["height"] < 700
    unfold(page)
    assert page.events == [marked[1].path.as_uri()]
    assert page.locator("script, img:not(.narrow)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for audit in AUDITS:
        assert MARKUP in page.inner_text(f"#{audit}")
        assert page.locator(f"#{audit} svg path > title").count()
    assert page.locator("svg text", has_text=MARKUP[:20]).count() >= 3
    # A phone's charts are drawn for it, and not shrunk until they cannot be read.
    charts = page.locator("img.narrow:visible").evaluate_all(
        "all => all.map((own) => own.naturalWidth)"
    )
    assert (bool(charts), max(charts, default=0) <= 375) == (width == 375, True)
    assert "result." not in page.inner_text("body")
    violations = Axe().run(page).response["violations"]
    assert [one["id"] for one in violations if one["impact"] in ("serious", "critical")] == []


def test_the_report_is_short_until_it_is_opened_and_then_is_in_plain_words(marked, browser):
    page = opened(marked[1], browser)
    assert len(page.inner_text("body").split()) < 1500
    assert page.pdf().count(b"/Type /Page\n") <= 2
    unfold(page)
    text = page.inner_text("main").partition("Where these figures come from")[0]
    assert re.findall(r"llm_unavailable|no_data|governor_limit|\w+ed_handoff|roll_back", text) == []
    bare = {"Low", "High", "Unseen", "Peak", "Last", "First", "p50", "p95"}
    assert bare.isdisjoint(page.locator("thead th").all_inner_texts())
    assert "All agents" not in page.inner_text(".scorecard")
    assert page.locator("#guidance tbody tr").count() == 12


def test_a_figure_is_the_same_wherever_it_is_and_its_badge_is_its_own(marked, browser):
    shown = (
        opened(marked[1], browser)
        .locator("[data-figure]")
        .evaluate_all(
            """all => all.map((own) => [own.dataset.figure, own.textContent,
            own.nextElementSibling?.closest('.badge')?.classList[1] ?? null])"""
        )
    )
    expected = {
        (reading.key, reading.value, reading.verdict)
        for result in marked[0].check().values()
        for reading in map(read, result.indicators)
    }
    assert len(shown) > len({key for key, *_ in shown}) > 30
    assert set(map(tuple, shown)) <= expected


def test_each_example_opens_its_conversation_with_no_words(marked, browser):
    page = opened(marked[1], browser, 375)
    assert page.locator("a > code.session").count() == page.locator("code.session").count() > 20
    unfold(page)
    link = page.locator("#reliability .finding a").first
    id = link.inner_text()
    link.click()
    trace, place = page.locator(".trace:visible"), page.evaluate("scrollY")
    assert id in trace.inner_text()
    assert trace.locator(".bar.breach").count() > 0
    said = marked[0].sql("select content from messages where session_id = $id", id=id)["content"]
    assert [words for words in said if words in trace.inner_text()] == []
    trace.get_by_role("link").click()
    assert (trace.count(), page.evaluate("scrollY")) == (0, place)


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
    cells = [
        cell("agent = ''", metadata={"tags": ["parameters", "report"]}),
        cell("print('Mine:', agent)"),
    ]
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
            assert set(floats) - {"children_a_day"} <= {
                *result.audit.columns,
                *COMMON_COLUMNS,
            }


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
    cells[0].metadata.tags = ["report"]
    Path("notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "notebooks/mine.ipynb")
    html = load(traces.many(1)).report().path.read_text()
    assert re.search(r"Threshold (\d+)", html)[1] != "200000"


def test_a_notebook_joins_only_if_it_asks_and_then_draws_no_words(traces, load, run):
    store = load(traces.many(1, text="zanzibar"), "[reliability]\nsuccess_target = 0.5")
    code = """import afaudit
store = afaudit.open()
print("Target", store.settings.reliability.success_target)
store.show(store.conversations()["session_id"][0])"""
    Path("notebooks").mkdir()
    for name, tags in (("Untitled", []), ("mine", ["report"])):
        cells = [nbformat.v4.new_code_cell(code, metadata={"tags": tags})]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), f"notebooks/{name}.ipynb")
    ran = run("report", "--store", store.path)
    assert "notebooks/mine.ipynb.\nLeft out notebooks/Untitled.ipynb." in ran.err
    written = "".join(file.read_text() for file in Path("reports").iterdir())
    assert ("Target 0.5" in written, "zanzibar" in written, "Untitled" in written) == (
        True,
        False,
        False,
    )
    command = re.search("<code>afaudit (report.*?)<", written)[1]
    assert command == "report --store case-0/store.duckdb"
    assert "zanzibar" in store.report(include_text=True).path.read_text()


def test_a_reports_kernel_is_given_no_note_or_test_case(traces, load, monkeypatch):
    store = load(traces.many(100).many(20, at=2 * HOUR, fails=True))
    id = store.problems()[0].id
    store.note(id, "zanzibar")
    monkeypatch.setenv(REPORTING, json.dumps([str(store.path), "", False, False]))
    assert "zanzibar" not in store.problems().to_json() + store.show(id).to_json()
    for call in (lambda: store.tests(id), store.grounding.to_review):
        with pytest.raises(BadSetting, match="--include-text"):
            call()
