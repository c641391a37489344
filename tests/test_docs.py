"""The docs cannot drift from the product."""

import re
from pathlib import Path

import pytest

from afaudit.cli import cli
from afaudit.settings import Settings, read_settings
from afaudit.settings.fields import Section
from afaudit.tables import TABLES
from tests.conftest import ROOT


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
    own = [one for one in sections if one.__module__.startswith("afaudit.settings")]
    for key in {key for section in own for key in section.model_fields} - {"object", "fields"}:
        assert re.search(rf"[`\[.]{key}[`\].]", text), key
    for example in re.findall(r"(?s)```toml\n(.*?)```", text):
        Path("afaudit.toml").write_text(example)
        assert read_settings(None) != Settings()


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
