"""The docs cannot drift from the product."""

import os
import re
import shlex
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

import afaudit
from afaudit.cli import cli
from afaudit.settings import Settings
from afaudit.settings.fields import Section
from afaudit.simulator import Agent, Scenario, simulate
from afaudit.tables import TABLES
from tests.conftest import ROOT
from tests.traces import START


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


@pytest.mark.parametrize("name", cli.commands)
def test_each_command_has_help_and_docs(name):
    assert cli.commands[name].help
    assert f"`afaudit {name}" in page("commands")


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_each_table_is_documented(table):
    assert f"`{table.salesforce_name}`" in page("importing")


def test_each_setting_is_documented_and_the_examples_are_valid():
    text = page("settings")
    sections = [Section]
    for section in sections:
        sections += section.__subclasses__()
    own = [
        one
        for one in sections
        if (
            one.__module__.startswith("afaudit.")
            and "settings" in one.__module__
            and one.__name__ != "Settings"
        )
        or one is Settings
    ]
    for key in {key for section in own for key in section.model_fields} - {"object", "fields"}:
        assert re.search(rf"[`\[.]{key}[`\].]", text), key
    for example in re.findall(r"(?s)```toml\n(.*?)```", text):
        Path("afaudit.toml").write_text(example)
        assert afaudit.open().settings.model_fields_set


def test_the_views_have_their_documented_columns(reference):
    views = re.findall(
        r"(?m)^\| `(\w+)` \| (.*) \|$", page("commands").partition("## SQL views")[2]
    )
    assert len(views) >= 4
    for view, columns in views:
        assert reference.sql(f"from {view} limit 0").columns == re.findall(r"`(\w+)`", columns)


def test_each_table_of_an_audit_is_documented(reference):
    for name, result in reference.check().items():
        assert [table for table in result.tables if f"`{table}`" not in page(name)] == []


def test_the_commands_in_the_docs_run(run, monkeypatch):
    """In one folder, in the order that a newcomer meets them. Those that need an org only parse."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    org = simulate(
        Scenario(
            started_at=START - timedelta(1),
            days=30,
            agents=(Agent("Agent", 8),),
            has_every_source=False,
        )
    )
    org.export(Path("exports"))
    pl.DataFrame({"Id": ["003000000000001"], "AccountId": "001000000000001"}).write_csv(
        "Contact.csv"
    )
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    blocks = (
        block for one in pages for block in re.findall(r"(?s)```sh\n(.*?)```", one.read_text())
    )
    lines = dict.fromkeys(
        line.partition("  #")[0].strip() for block in blocks for line in block.splitlines()
    )
    commands = [line for line in lines if line.startswith(("afaudit ", "papermill ", "echo "))]
    assert len(commands) >= 15
    for line in commands:
        program, *arguments = shlex.split(line)
        if program != "afaudit":
            subprocess.run(line, shell=True, check=True, capture_output=True)
        elif arguments[0] in ("sync", "doctor") or "--nli" in arguments:
            assert run(*arguments, "--help").code == 0, line
        else:
            if arguments[:2] == ["grounding", "label"]:
                fill_in(arguments[2])
            ran = run(*arguments)
            assert ran.code != 2, f"{line}: {ran.err}"


def fill_in(sheet):
    pl.read_excel(sheet).with_columns(label=pl.lit("grounded")).write_excel(sheet)
