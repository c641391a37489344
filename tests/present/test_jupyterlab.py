import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from papermill import execute_notebook
from playwright.sync_api import expect

import afaudit
from afaudit.errors import BadSetting
from afaudit.notebook import find_store
from afaudit.report.kernel import kernel
from afaudit.settings import Settings
from afaudit.store.access import writing
from tests.review.orders import orders
from tests.traces import MARKUP

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


@pytest.fixture
def lab(tmp_path, browser):
    """Opens a notebook in a real JupyterLab on loopback, serving the test's folder."""
    home, token = tmp_path / "jupyter", secrets.token_hex()
    folders = ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTERLAB_WORKSPACES_DIR")
    folders += ("JUPYTERLAB_SETTINGS_DIR", "JUPYTER_DATA_DIR")
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        env=os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    )

    def open_notebook(path, width=1300):
        deadline = time.monotonic() + 60
        while not (
            started := [file.read_text() for file in home.glob("jpserver-*.json")]
        ) or not all(started):
            assert time.monotonic() < deadline and server.poll() is None
            time.sleep(0.1)
        page = browser.new_page(viewport={"width": width, "height": 1100})
        page.goto(f"{json.loads(started[0])['url']}lab/tree/{path}?token={token}")
        expect(page.get_by_text("| Idle")).to_be_visible(timeout=60_000)
        page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        return page

    yield open_notebook
    server.terminate()
    server.wait()


def test_the_notebook_runs_cell_by_cell(lab, reference):
    afaudit.init()
    shutil.copy(reference.path, Path("afaudit.duckdb"))
    page = lab("notebooks/reliability.ipynb")
    page.locator(".jp-Cell").first.click()
    for _ in range(3):
        page.keyboard.press("Shift+Enter")
    expect(page.locator("[data-verdict=breach]")).to_be_visible(timeout=60_000)
    for _ in range(4):
        page.keyboard.press("Shift+Enter")
    expect(page.locator(".afaudit img").first).to_be_attached(timeout=60_000)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


PRICES = "It was $778.91 with 10% off,\nso you save $86.55"
# JupyterLab draws over its cells, so axe cannot tell what is behind a text there.
CONTRASTS = """(all) => all.map((own) => {
    const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).reduce(
        (sum, part, n) => sum + [0.2126, 0.7152, 0.0722][n] * (part / 255) ** 2.2, 0.05);
    let behind = own;
    while (getComputedStyle(behind).backgroundColor.endsWith(", 0)")) behind = behind.parentElement;
    const pair = [getComputedStyle(own).color, getComputedStyle(behind).backgroundColor].map(light);
    return own.textContent.trim() ? Math.max(...pair) / Math.min(...pair) : 21;
})"""


def command(page, name, **arguments):
    page.evaluate(
        "([name, given]) => void jupyterapp.commands.execute(name, given)", [name, arguments]
    )


def readable_in_both_themes(page, selector):
    for theme, is_light in (("Dark", "false"), ("Light", "true")):
        command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", is_light)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0, timeout=20_000)
        page.screenshot(path=f"{theme}.png")
        contrasts = page.locator(f"{selector} *:visible").evaluate_all(CONTRASTS)
        assert min(contrasts) >= 4.5


def test_a_users_notebook_in_any_folder_shows_text_as_text(lab, load, traces):
    store = load(traces.many(40, text=PRICES))
    shutil.copy(store.path, "afaudit.duckdb")
    Path("afaudit.toml").write_text("[reliability]\nsuccess_target = 0.75")
    Path("team/mine").mkdir(parents=True)
    Path("team/afaudit-demo.duckdb").touch()
    code = """import afaudit
store = afaudit.open()
result = store.audit("reliability")
display(result.summary(), result.indicator("conversation_success"))
display(store.sql("select content, repeat('7', 60) from messages where sender = 'user' limit 1"))
store.show(result.conversations()["session_id"][0])"""
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=KERNEL),
        "team/mine/a.ipynb",
    )
    page = lab("team/mine/a.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.locator(".waterfall")).to_be_attached(timeout=60_000)
    assert "against a target of 75%" in page.inner_text(".verdict")
    assert "7" * 60 in page.inner_text(".dataframe")
    for width in (375, 1300):
        page.set_viewport_size({"width": width, "height": 1800})
        readable_in_both_themes(page, ".afaudit")
        for cell in (page.locator(".said").first, page.locator(".dataframe tbody td").first):
            assert PRICES in cell.inner_text()
            expect(cell).to_have_css("text-align", "left")
    assert page.locator("mjx-container").count() == 0


def test_charts_show_in_a_notebook_that_is_not_trusted(lab, load, traces):
    store = load(traces.many(40))
    code = (
        f"import afaudit\nafaudit.open({str(store.path)!r}).audit('reliability').chart('latency')"
    )
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=KERNEL),
        "a.ipynb",
    )
    with kernel() as manager:
        execute_notebook("a.ipynb", "out.ipynb", progress_bar=False, km=manager)
    page = lab("out.ipynb")
    chart = page.locator(".jp-OutputArea img")
    expect(chart).to_be_visible()
    assert page.locator(".jp-OutputArea style").count() == 0
    assert chart.evaluate("(own) => own.naturalWidth") > 500


def test_no_demo_is_built_beside_a_real_store():
    Path("prod.duckdb").touch()
    with pytest.raises(BadSetting, match=r"prod\.duckdb"):
        find_store("", "")


def test_the_labelling_widget_keeps_each_answer_and_note_with_its_response(lab, load):
    store = load(orders(0, 3, text=MARKUP))
    store.grounding.sample()
    afaudit.init()
    Path("afaudit.toml").write_text("lock_wait_seconds = 1")
    shutil.copy(store.path, "afaudit.duckdb")
    first, second, _ = (item.response_id for item in store.grounding.to_review())
    page = lab("notebooks/review.ipynb")
    command(page, "notebook:run-all-cells")
    widget, press = page.locator(".afaudit-review"), page.keyboard.press
    status, note = widget.locator(".status"), widget.locator(".note")
    expect(widget).to_contain_text(MARKUP, timeout=60_000)
    assert (widget.locator("img").count(), "Flagged" in widget.inner_text()) == (0, False)
    assert all(
        words in widget.inner_text() for words in ("afaudit.duckdb", "Round 1: 0 of 3", first)
    )

    expect(widget.locator(".pair").last).to_contain_text("120.5")

    # Keys that are pressed during a save that fails neither hide that nor move on.
    note.fill("Mine")
    note.press("Enter")
    with writing(Path("afaudit.duckdb"), Settings()):
        for key in ("2", "Enter", "1"):
            press(key)
        expect(status).to_contain_text("Not saved.", timeout=20_000)
    expect(widget).to_contain_text(first)
    for key in ("2", "Enter", "1"):
        press(key)
    expect(widget).to_contain_text(second, timeout=20_000)
    expect(note).to_have_value("")
    expect(widget).to_contain_text("1 of 3 labelled")
    expect(widget).not_to_contain_text("The detector said")

    widget.locator("summary").first.click()
    press("3")
    expect(status).to_contain_text("Saved as source wrong. The detector said: ungrounded")
    expect(widget.locator("pre").first).to_be_visible()
    note.fill("Later")
    expect(status).to_contain_text("The note is not saved")
    widget.get_by_title("Back").click()
    expect(note).to_have_value("Mine")
    for width in (375, 1300):
        page.set_viewport_size({"width": width, "height": 1400})
        readable_in_both_themes(page, ".afaudit-review")

    # A widget that is made anew begins at the first unlabelled, and can go back to correct one.
    command(page, "notebook:run-all-cells")
    expect(widget).to_contain_text("Response 3:", timeout=20_000)
    for number in (2, 1):
        widget.get_by_title("Back").click()
        expect(widget).to_contain_text(f"Response {number}:")
    press("5")
    expect(status).to_contain_text("Saved as cannot tell")
    assert afaudit.open().sql("select label, note from labels order by labelled_at").rows() == [
        ("ungrounded", "Mine"),
        ("source_wrong", None),
        ("source_wrong", "Later"),
        ("cannot_tell", "Mine"),
    ]
