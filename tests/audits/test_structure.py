"""Queries say what they need, and an audit is one folder."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import afaudit
from afaudit.audits.core.scope import Scope
from afaudit.database import QUERIES, Database, needs, query, relations
from afaudit.simulator import simulate
from afaudit.store.access import reading
from tests.audits.planted import HEALTHY, OUTAGE, SETTINGS
from tests.conftest import REFERENCE, ROOT

DRILL = """
fault_ended_at = 2026-11-03T16:00:00
recovery_within_minutes = 30

[[declared]]
since = 2026-11-03
until = 2026-11-04
reason = "Upgrade"
"""


def test_each_query_runs_by_itself(monkeypatch):
    Path("afaudit.toml").write_text(SETTINGS + DRILL)
    store = afaudit.open()
    store.import_files(simulate(replace(HEALTHY, faults=(OUTAGE,))).export(Path("export")))
    calls, scopes = {}, []
    apply, run = Scope.apply, Database._run_up_to_last

    def applying(scope, database):
        scopes.append(scope)
        apply(scope, database)

    def running(database, script, values):
        if scopes:
            calls.setdefault(script, (scopes[-1], values))
        return run(database, script, values)

    with monkeypatch.context() as patch:
        patch.setattr(Scope, "apply", applying)
        patch.setattr(Database, "_run_up_to_last", running)
        store.overview()
    names = {f"audits/{file.parent.name}/{file.stem}" for file in QUERIES.glob("audits/*/*.sql")}
    for name in sorted(names):
        assert "create " not in query(name), name
    # The rest belong to the models and the scorer, and take no values.
    for name in sorted(names | set(relations().values())):
        scope, values = (
            calls[query(name)] if name in names else calls.get(query(name), (scopes[0], {}))
        )
        with reading(store.path, store.settings) as database:
            scope.apply(database)
            database.run(query(name), **values)


def test_each_relation_is_named_after_its_file_and_needed_by_some_query():
    files = [*QUERIES.glob("shared/*.sql"), *QUERIES.glob("audits/*/relations/*.sql")]
    needed = {name for file in QUERIES.rglob("*.sql") for name in needs(file.read_text())}
    assert sorted(file.stem for file in files) == sorted(needed)
    for file in files:
        assert re.findall(r"create or replace temp \w+ (\w+)", file.read_text()) == [file.stem]


def test_the_architecture_pages_new_audit_works(tmp_path):
    package = Path(shutil.copytree(ROOT / "toolkit" / "afaudit", "afaudit"))
    for folder in ("queries", "notebooks"):
        shutil.copytree(ROOT / folder, package / folder, dirs_exist_ok=True)
    page = (ROOT / "docs" / "architecture.md").read_text()
    for path, text in re.findall(r"(?s)`(?:toolkit/afaudit/)?(\S+)`:\n\n```\w+\n(.*?)```", page):
        (package / path).parent.mkdir(exist_ok=True)
        (package / path).write_text(text)
    notebook = (
        (package / "notebooks" / "skew.ipynb").read_text().replace('\\"skew\\"', '\\"length\\"')
    )
    notebook = re.sub(
        r"result\.(table|chart)\(.*\)", "result.table('long_conversations')", notebook
    )
    (package / "notebooks" / "length.ipynb").write_text(notebook)
    registry = package / "audits" / "__init__.py"
    registry.write_text(registry.read_text().replace('"resilience")', '"resilience", "length")'))
    Path("afaudit.toml").write_text("[length]\nmost_turns = 1")

    def run(*arguments):
        command = [sys.executable, "-m", "afaudit", *arguments]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    run("import", REFERENCE / "export")
    assert run("report", "length").returncode == 1
    assert "Long conversations" in Path("reports/index.html").read_text()
    Path("afaudit.toml").write_text("[length]\nmost_turns = 50")
    assert "length: pass" in run("check", "length").stdout
    assert "length: inconclusive" in run("check", "length", "--month", "2026-11").stdout
