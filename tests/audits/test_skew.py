import json
from datetime import date

import afaudit
from tests.traces import DAY, action, step

BIG, OTHER = "001Da00000xnAkBIAU", "001000000000002AAA"


def counted(traces, day, parents, *, records=2_500_000, field="AccountId"):
    snapshot = {"Object": "Case", "Field": field, "ObservedAt": day * DAY}
    traces.record(
        "counts", **snapshot, ParentId=None, Children=None, Records=records, KeptAbove=200
    )
    for parent, children in parents.items():
        traces.record("counts", **snapshot, ParentId=parent, Children=children)
    return traces


def test_the_newest_count_up_to_the_windows_end_is_used_or_else_the_first_after(traces, load):
    for day, children in ((1, 10_001), (5, 10_000), (9, 30_000)):
        counted(traces, day, {BIG: children})
    store = load(traces)
    for until, verdict, day in (("2026-11-01", "breach", 3), ("2026-11-10", "pass", 7)):
        result = store.audit("skew", until=until)
        assert result.verdict == verdict
        assert result.tables["relationships"]["counted_on"].item() == date(2026, 11, day)


def test_selectivity_follows_the_published_thresholds(traces, load):
    counted(traces, 0, {BIG: 525_000, OTHER: 525_001})
    counted(traces, 0, {BIG: 175_000, OTHER: 175_001}, field="Store__c")
    parents = load(traces).audit("skew").tables["skewed_parents"].sort("children")
    assert parents["kind", "is_selective"].rows() == [
        ("lookup", True),
        ("lookup", False),
        ("account", True),
        ("account", False),
    ]


def test_parents_are_ranked_by_what_agents_touch_and_growth_gives_a_date(traces, load):
    counted(traces, -7, {"001000000000003AAA": 8000})
    counted(traces, 0, {BIG: 11_000, OTHER: 90_000, "001000000000003AAA": 8700})
    many = json.dumps({"actionResponse": {"cases": [{"n": n} for n in range(201)]}})
    traces.session(DAY).turn(action("find", account=BIG[:15], fails="locked") | {"seconds": 9})
    traces.session(DAY).turn(action("find", account=BIG[:15].lower()))
    traces.session(DAY).turn(step("ACTION_STEP", "list", output=many))
    tables = load(traces).audit("skew").tables
    assert tables["skewed_parents"]["parent_id", "agent_calls"].rows() == [(BIG, 1), (OTHER, 0)]
    find, listing = tables["exposed_actions"].drop("agent", "example_sessions").rows()
    assert find[:8] == ("find", 1, 1, 9, 1, 1, 0, 0)
    assert listing[-2:] == (1, 201)
    assert tables["growing_parents"]["children_a_day", "skewed_on"].row(0) == (
        100,
        date(2026, 11, 16),
    )


def test_counts_from_an_export_that_was_cut_short_cannot_pass(tmp_path):
    records = [{"Id": f"50000000000000{digit}", "AccountId": BIG} for digit in range(3)]
    store, verdicts = afaudit.open(), []
    for total in (20_000, 3):
        (tmp_path / "cases.json").write_text(json.dumps({"totalSize": total, "records": records}))
        store.import_files("cases.json")
        verdicts.append(store.audit("skew", until="2999-01-01").verdict)
    assert verdicts == ["inconclusive", "pass"]
