"""For every audit, losing data that an indicator declares never earns it a pass."""

import shutil
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

import afaudit
from afaudit.audits import AUDITS
from afaudit.review.labels import Label
from afaudit.simulator import Agent, simulate
from afaudit.tables import TABLES
from tests.audits.planted import CPU, HEALTHY, ORGS, OUTAGE, SETTINGS

WEEK = replace(HEALTHY, days=7, agents=(Agent("Agent", 70, ungrounded_rate=0),))
WINDOW = {"since": "2026-11-02", "until": "2026-11-09"}
MEASURES = [measure for audit in AUDITS.values() for measure in audit.measures_by_name.values()]
DECLARED = {name for measure in MEASURES for name in (*measure.reads, *measure.uses)}


def losses():
    for source in sorted({name.partition(".")[0] for name in DECLARED}):
        table = TABLES[source]
        yield source, "table"
        yield from ((source, column.name) for column in table.columns if column.needed_for)
        if not table.is_snapshot:
            yield source, "tail"
            # Nothing can show that a day is missing from a log that is quiet on most days.
            yield from [] if table.is_sporadic else [(source, "day")]


def build(folder, scenario):
    org = simulate(scenario)
    (folder / "afaudit.toml").write_text(SETTINGS.partition("[resilience")[0])
    store = afaudit.open(folder / "store.duckdb")
    store.import_files(org.export(folder / "export"))
    store.grounding.sample(size=100)
    ids = [item.response_id for item in store.grounding.to_review()]
    store.grounding.label([Label(id, "me", "grounded") for id in ids])
    return org, store


def verdicts(store, *audits):
    return {
        (indicator.measure, indicator.agent, indicator.topic): indicator.verdict
        for result in store.check(*audits, **WINDOW).values()
        for indicator in result.indicators
    }


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    scenario = replace(WEEK, defects=tuple(ORGS[0]), faults=(OUTAGE, CPU))
    org, store = build(tmp_path_factory.mktemp("faulty"), scenario)
    return org, store, verdicts(store)


def test_a_sound_week_passes_with_no_options(tmp_path):
    _, store = build(tmp_path, replace(WEEK, has_release=False))
    (tmp_path / "afaudit.toml").write_text(
        "[events.subscribers]"
        + SETTINGS.partition("[events.subscribers]")[2].partition("[resilience")[0]
    )
    results = afaudit.open(store.path).check()
    assert {name: result.verdict for name, result in results.items()} == dict.fromkeys(
        AUDITS, "pass"
    )


def test_each_indicator_with_a_verdict_declares_what_it_reads(faulty):
    judged = {measure for (measure, *_), verdict in faulty[2].items() if verdict}
    assert [measure.name for measure in judged if not measure.reads + measure.uses] == []


@pytest.mark.parametrize(("source", "loss"), list(losses()))
def test_losing_data_earns_no_pass(faulty, source, loss):
    org, whole, before = faulty
    table = TABLES[source]
    store = afaudit.open(shutil.copy(whole.path, "store.duckdb"), whole.config)
    store.remove(tables=[table.salesforce_name])
    if loss != "table":
        frame, day = org.tables[table.api_name], f"{OUTAGE.started_at:%Y-%m-%d}"
        times = pl.col(table.api_column(table.column(table.time_column)))
        if loss == "day":
            frame = frame.remove(times.str.starts_with(day))
        elif loss == "tail":
            frame = frame.remove(times >= f"{OUTAGE.started_at + timedelta(days=3):%Y-%m-%d}")
        else:
            frame = frame.drop(table.api_column(table.column(loss)))
        frame.write_parquet("rest.parquet")
        store.import_files("rest.parquet")

    def declares(names):
        return source in (name.partition(".")[0] for name in names)

    audits = [
        name
        for name, audit in AUDITS.items()
        if any(declares(one.reads + one.uses) for one in audit.measures_by_name.values())
    ]
    passed = [key for key, verdict in verdicts(store, *audits).items() if verdict == "pass"]
    turned = [key for key in passed if before.get(key) == "breach"]
    assert [key[0].name for key in turned if declares(key[0].reads + key[0].uses)] == []
    if loss in ("table", "day", "tail"):
        assert [key[0].name for key in passed if declares(key[0].reads)] == []
