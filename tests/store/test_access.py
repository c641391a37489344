import stat
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

import afaudit
from afaudit.database import query
from afaudit.errors import BadQuery, BadStore, StoreBusy
from afaudit.store import migrations
from afaudit.tables import TABLES, Column
from tests.conftest import figures


@pytest.fixture(autouse=True)
def new_stores_are_copies():
    """Not here."""


def hold(path):
    """Another process, which keeps the store open until its input closes."""
    script = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    holder = subprocess.Popen(
        [sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    holder.stdout.readline()
    return holder


def test_results_held_in_a_notebook_do_not_block_a_load(traces, load, tmp_path):
    store = load(traces.many(1))
    held = store.check(), store.sql("from turns"), store.show("row-2")
    export = traces.many(1).export(tmp_path / "more")
    subprocess.run(
        [sys.executable, "-m", "afaudit", "import", export, "--store", store.path], check=True
    )
    assert (len(held[1]), len(store.sql("from turns"))) == (1, 2)


def test_a_busy_store_is_waited_for_and_then_its_holder_is_named(traces, load):
    store = load(traces.many(1), "lock_wait_seconds = 0.2")
    holder = hold(store.path)
    with pytest.raises(StoreBusy, match=f"PID {holder.pid}"):
        store.check()
    threading.Timer(0.3, holder.communicate, [b"\n"]).start()
    store.config.unlink()
    assert len(afaudit.open(store.path).sql("from turns")) == 1


def test_only_the_owner_can_read_the_store(traces, load):
    assert stat.S_IMODE(load(traces.many(1)).path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "statement",
    [
        "delete from sf_steps",
        "create table mine as select 1",
        "copy (from steps) to 'out.csv'",
        "attach 'other.duckdb'",
        "from read_text('afaudit.toml')",
        "set enable_external_access = true",
        "selec 1",
        "",
    ],
)
def test_sql_can_only_read(reference, statement):
    Path("afaudit.toml").write_text("")
    with pytest.raises(BadQuery):
        reference.sql(statement)
    assert [path.name for path in Path().iterdir()] == ["afaudit.toml"]


def test_a_foreign_or_newer_file_is_refused_untouched(traces, load):
    store = load(traces.many(1))
    with duckdb.connect(store.path) as connection:
        connection.sql("insert into afaudit_migrations values (99, 'later', now())")
    with duckdb.connect("foreign.duckdb") as connection:
        connection.sql("create table mine as select 1")
    Path("text.duckdb").write_text("Not a database. " * 1000)
    for path, message in (
        (store.path, "newer afaudit"),
        (Path("foreign.duckdb"), "not an afaudit store"),
        (Path("text.duckdb"), "is not a store"),
    ):
        before = path.read_bytes()
        with pytest.raises(BadStore, match=message):
            afaudit.open(path).import_files(store.path.parent / "export")
        assert path.read_bytes() == before


def test_a_migration_backs_up_adds_declared_columns_and_keeps_every_figure(
    traces, load, monkeypatch
):
    store = load(traces.many(5).many(5, fails=True))
    before, version = figures(store), max(migrations.MIGRATIONS)
    sessions = TABLES["sessions"]
    with monkeypatch.context() as patch:
        wider = replace(sessions, columns=(*sessions.columns, Column("owner", "SessionOwnerId")))
        patch.setitem(TABLES, "sessions", wider)
        patch.setattr(migrations, "MIGRATIONS", migrations.MIGRATIONS | {version + 1: "next"})
        patch.setattr(
            migrations,
            "query",
            lambda name, **fragments: (
                "update sf_sessions set owner = 'nobody'"
                if name == "migrations/next"
                else query(name, **fragments)
            ),
        )
        assert figures(store) == before
        assert store.sql("select distinct owner from sf_sessions").item() == "nobody"
    backup = store.path.with_name(f"store.duckdb.v{version}.backup")
    assert figures(afaudit.open(backup)) == before
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_the_schema_changes_only_with_its_version(reference):
    columns = reference.sql(
        "select table_name || '.' || column_name || ' ' || data_type from duckdb_columns() "
        "where database_name = current_database() and not internal order by all"
    )
    found = [f"version {max(migrations.MIGRATIONS)}", *columns.to_series()]
    recorded = Path(__file__).with_name("schema.txt").read_text().splitlines()
    assert found == recorded, "Add a migration, then record the new schema in schema.txt."
