import json
import os
import shutil
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import afaudit
from afaudit import cli
from afaudit.report.kernel import SECRETS
from afaudit.settings import Settings
from afaudit.startup import speed_up_start
from afaudit.store.access import writing
from tests.traces import Traces

ROOT = Path(__file__).parent.parent
CASES = ROOT / "fixtures" / "cases"
REFERENCE = ROOT / "fixtures" / "reference-org"
# How often a test kills a sync or an import. `KILLS=100 make test` is thorough, and slower.
KILLS = os.environ.get("KILLS", "12")

speed_up_start()

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(SECRETS)]:
        monkeypatch.delenv(name)


@pytest.fixture
def traces():
    return Traces()


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "store.duckdb"
    with writing(path, Settings()):
        return path


@pytest.fixture(autouse=True)
def new_stores_are_copies(monkeypatch, empty_store):
    """Copying one is far quicker than creating one. The tests of creation turn this off."""

    def copy(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(empty_store, path)

    monkeypatch.setattr("afaudit.store.access._create", copy)


@pytest.fixture
def load(tmp_path):
    """Import hand-written traces into a new store, with optional settings."""
    numbers = count()

    def load(traces, config="", without=()):
        folder = tmp_path / f"case-{next(numbers)}"
        export = traces.export(folder / "export", without)
        (folder / "afaudit.toml").write_text(config)
        store = afaudit.open(folder / "store.duckdb", folder / "afaudit.toml")
        store.import_files(export)
        return store

    return load


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The reference org. Tests must not load rows or labels into it."""
    store = afaudit.open(tmp_path_factory.mktemp("reference") / "reference.duckdb")
    store.import_files(REFERENCE / "export")
    return store


@pytest.fixture
def run(capsys):
    """Run a command, as `afaudit ...` would."""

    def run(*arguments):
        code = cli.run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert "Traceback" not in err, err
        return SimpleNamespace(code=code, out=out, err=err, json=lambda: json.loads(out))

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def figures(store):
    """Everything that the reliability audit says, to compare two stores."""
    whole = json.loads(store.check("reliability").to_json())
    return whole, store.sql("from conversations order by all").to_dicts()
