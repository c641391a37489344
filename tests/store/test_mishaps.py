"""Full and read-only disks, killed commands, and damaged files."""

import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

import afaudit
from afaudit.errors import BadStore
from tests.conftest import figures
from tests.store.conftest import is_in_bytes
from tests.store.test_access import hold


def test_a_backup_restores_and_never_replaces_a_file(reference, run, tmp_path):
    target = tmp_path / "it's a" / "copy.duckdb"
    assert run("backup", target, "--store", reference.path).code == 0
    assert figures(afaudit.open(target)) == figures(reference)
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert "exists" in run("backup", target, "--store", reference.path).err


def test_a_purge_checks_the_space_first(traces, load, monkeypatch):
    store = load(traces.many(3, text="secret"))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1_000_000))
    with pytest.raises(BadStore, match=r"Nothing was purged.*MB of free space.*has 1 MB"):
        store.purge(before="2026-12-01")
    assert len(store.sql("from messages where content = 'secret'")) == 3


@contextmanager
def files_up_to(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_purge_that_cannot_write_its_file_blocks_nothing(
    traces, load, monkeypatch, caplog, uncompressed
):
    store = load(traces.many(3, text="secret"))
    before, copy = figures(store), afaudit.store.access.draft_copy

    def on_a_full_disk(*arguments):
        with files_up_to(100_000):
            return copy(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(afaudit.store.access, "draft_copy", on_a_full_disk)
        with pytest.raises(BadStore, match=r"still in the bytes.*more free space"):
            store.purge(before="2026-12-01")
        assert figures(store) == before
        assert store.sql("from messages where content = 'secret'").is_empty()
        assert "still in the bytes" in caplog.text
        assert b"secret" not in store.backup("elsewhere.duckdb").read_bytes()
    store.check("reliability")
    assert not is_in_bytes(store, "secret")
    assert [one.name for one in store.path.parent.glob("store.*")] == ["store.duckdb"]


def test_a_backup_needs_only_to_read(reference, monkeypatch):
    with TemporaryDirectory() as name:
        source, target = Path(name, "read-only", "store.duckdb"), Path(name, "copy.duckdb")
        source.parent.mkdir()
        store = afaudit.open(shutil.copy(reference.path, source))
        store.backup("first.duckdb")
        for path, mode in ((Path(name), 0o777), (source, 0o444), (source.parent, 0o555)):
            path.chmod(mode)
        before, user = source.read_bytes(), os.geteuid()
        monkeypatch.chdir(name)
        # Permissions do not bind root.
        os.seteuid(user or 65534)
        try:
            store.backup(target)
            with pytest.raises(BadStore, match="read-only"):
                store.remove(since="2026-01-01")
        finally:
            os.seteuid(user)
        assert source.read_bytes() == before
        assert figures(afaudit.open(target)) == figures(reference)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_import_leaves_no_text_among_the_temporary_files(traces, load, number):
    store, temporary = load(traces.many(1)), Path("temporary").absolute()
    (temporary / "afaudit-mine").mkdir(parents=True)
    traces.frames()["messages"].write_csv("messages.csv")
    command = [sys.executable, "-m", "afaudit"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    # The import converts its file, and then waits for the store.
    holder = hold(store.path)
    arguments = ["import", "messages.csv", "--store", store.path]
    with subprocess.Popen([*command, *arguments], env=environment) as importing:
        while importing.poll() is None and not list(temporary.rglob("*.parquet")):
            time.sleep(0.02)
        subprocess.run([*command, "--version"], env=environment, check=True)
        assert list(temporary.rglob("*.parquet"))
        importing.send_signal(number)
    holder.communicate(b"\n")
    assert importing.returncode == -number
    if number == signal.SIGKILL:
        subprocess.run([*command, "--version"], env=environment, check=True)
    assert [one.name for one in temporary.iterdir()] == ["afaudit-mine"]


def backup_of(store):
    return afaudit.open(shutil.copy(store.path, "own.duckdb")).backup("whole.duckdb").read_bytes()


@pytest.mark.parametrize("kept", [0, 100, 13_000, 1_000_000, -1000])
def test_a_store_that_is_cut_short_is_named_and_left_alone(reference, run, kept):
    cut = backup_of(reference)[:kept]
    Path("afaudit.duckdb").write_bytes(cut)
    export = Path(__file__).parents[2] / "fixtures" / "cases" / "purge-person"
    for command in (["check"], ["sql", "select 1"], ["backup", "copy"], ["import", export]):
        failed = run(*command)
        assert (failed.code, "is damaged or cut short" in failed.err) == (2, True)
    assert Path("afaudit.duckdb").read_bytes() == cut


def test_damage_in_the_middle_is_named_by_whatever_meets_it(reference, run):
    whole = bytearray(backup_of(reference))
    places = afaudit.open("whole.duckdb").sql(
        "select distinct block_id from pragma_storage_info('sf_messages') where block_id >= 0"
    )
    for block in places.to_series():
        whole[3 * 4096 + block * 262_144 + 100] ^= 0xFF
    Path("afaudit.duckdb").write_bytes(whole)
    for command in (["check"], ["sql", "from messages"], ["backup", "copy"]):
        assert "is damaged" in run(*command).err
    with pytest.raises(BadStore, match="is damaged"):
        afaudit.open().sql("from messages")
    assert not list(Path().glob("copy*"))
