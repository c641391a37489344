from typing import get_args

import pytest

from afaudit.simulator import Defect
from tests.audits.planted import AUDITS, ORGS, false_alarms, missed


def test_every_defect_is_planted_somewhere():
    assert {defect for org in ORGS for defect in org} == set(get_args(Defect.__value__))


@pytest.mark.parametrize("expected", ORGS, ids=["first", "second", "third"])
def test_each_planted_defect_becomes_a_finding_with_a_remedy(tmp_path, expected):
    assert missed(tmp_path, 0, expected) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_healthy_org_has_no_finding_of_high_severity(tmp_path, seed):
    assert false_alarms(tmp_path, seed) == []


def test_without_its_source_each_part_says_so_and_how_to_get_it(traces, load):
    store = load(traces.many(40))
    results = store.check(*AUDITS)
    for result in results.values():
        assert result.verdict == "no_data"
        assert {(one.value, one.verdict) for one in result.indicators} == {(None, "no_data")}
        for part in result.parts:
            assert (part.verdict, part.monitored) == ("no_data", False)
            assert f"{part.name}: no data. {part.remedy}" in result.notes
    assert results.exit_code() == 3
    assert store.check().selection.monitored == ["reliability", "behaviour", "grounding"]
