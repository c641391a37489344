"""The package works away from the checkout. Only its dependencies are borrowed from here."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.conftest import REFERENCE, ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def call(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **{"check": True} | options)


@pytest.fixture
def source(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "*.duckdb", "fixtures", "reports")
    return shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)


def install(requirement):
    call(sys.executable, "-m", "venv", "--without-pip", "venv")
    (packages,) = Path("venv").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    call(*PIP, "--python", "venv/bin/python", "install", *OFFLINE, requirement)
    shutil.rmtree("source")
    return "venv/bin/afaudit"


def test_from_a_wheel_the_demo_runs_and_keeps_to_itself(source):
    call(*PIP, "wheel", *OFFLINE, source)
    afaudit = install(*Path().glob("*.whl"))
    with subprocess.Popen([afaudit, "demo"], stderr=subprocess.DEVNULL) as interrupted:
        while interrupted.poll() is None and not list(Path().glob(".*/files/*.toml")):
            time.sleep(0.05)
        interrupted.kill()
    assert not Path("afaudit-demo.duckdb").exists()
    said, page = call(afaudit, "demo").stderr, Path("reports/index.html").read_text()
    assert ("simulated" in said, "This data is simulated" in page) == (True, True)
    results = json.loads(Path("reports/results.json").read_text())
    assert (
        timedelta(0)
        < datetime.now(UTC) - datetime.fromisoformat(results["until"])
        < timedelta(hours=3)
    )
    listed = call(afaudit, *re.search("with: afaudit (.*)", said)[1].split()).stdout
    assert re.findall(r"P-\w+", listed) == [own["id"] for own in results["overview"]["problems"]]
    assert (
        "Fulfilment"
        in call(afaudit, *re.search("<code>afaudit (show.*?)<", page)[1].split()).stdout
    )
    assert [path.name for path in Path().glob("*.duckdb")] == ["afaudit-demo.duckdb"]
    mixed = call(afaudit, "import", REFERENCE, "--store", "afaudit-demo.duckdb", check=False)
    assert (mixed.returncode, "simulated" in mixed.stderr) == (2, True)


@pytest.mark.skipif(not shutil.which("git") and not os.environ.get("CI"), reason="needs git")
def test_from_a_git_url_an_export_becomes_a_report(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        call(*git, *arguments)
    afaudit = install(f"git+{source.as_uri()}")
    call(afaudit, "import", REFERENCE / "export")
    assert call(afaudit, "report", "reliability", check=False).returncode == 1
    assert "957 of 1,050" in Path("reports/index.html").read_text()
