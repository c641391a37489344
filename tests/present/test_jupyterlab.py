import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

import afaudit
from tests.review.orders import orders
from tests.traces import MARKUP


@pytest.fixture
def lab(tmp_path, browser):
    """Opens a notebook in a real JupyterLab on loopback, serving the test's folder."""
    home, token = tmp_path / "jupyter", secrets.token_hex()
    folders = ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTERLAB_WORKSPACES_DIR")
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

    def open_notebook(path):
        deadline = time.monotonic() + 60
        while not (
            started := [file.read_text() for file in home.glob("jpserver-*.json")]
        ) or not all(started):
            assert time.monotonic() < deadline and server.poll() is None
            time.sleep(0.1)
        page = browser.new_page(viewport={"width": 1300, "height": 1100})
        page.goto(f"{json.loads(started[0])['url']}lab/tree/{path}?token={token}")
        expect(page.get_by_text("| Idle")).to_be_visible(timeout=60_000)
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
    expect(page.locator(".afaudit svg").first).to_be_attached(timeout=60_000)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_the_labelling_widget_is_driven_by_keys_and_hides_the_verdict_until_an_answer(lab, load):
    store = load(orders(0, 2, text=MARKUP))
    store.grounding.sample()
    afaudit.init()
    shutil.copy(store.path, "afaudit.duckdb")
    page = lab("notebooks/review.ipynb")
    page.locator(".jp-Cell").first.click()
    for _ in range(3):
        page.keyboard.press("Shift+Enter")
    widget = page.locator(".afaudit-review")
    expect(widget).to_contain_text(MARKUP, timeout=60_000)
    expect(widget.locator(".pair").last).to_contain_text("120.5")
    assert (widget.locator("img").count(), "Flagged" in widget.inner_text()) == (0, False)
    widget.locator("p").last.click()
    for number, key in enumerate("23", start=1):
        page.keyboard.press(key)
        expect(widget).to_contain_text(f"{number} of 2 labelled")
        expect(widget).to_contain_text("The detector said: ungrounded")
        page.screenshot(path="widget.png")
        page.keyboard.press("Enter")
        expect(widget).not_to_contain_text("The detector said")
    labels = afaudit.open().sql("select label from labels order by labelled_at").to_series()
    assert labels.to_list() == ["ungrounded", "source_wrong"]
