"""The package works away from the checkout. Only its dependencies are borrowed from here."""

import os
import shutil
import subprocess
import sys
import sysconfig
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
    assert "simulated" in call(afaudit, "demo").stderr
    assert "This data is simulated" in Path("reports/index.html").read_text()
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
