from collections import Counter
from functools import cache
from random import Random
from string import ascii_letters, digits

import polars as pl
import pytest

from tests.sync.conftest import ago, count, only

SETTINGS = "[skew]\nmost_children = 40\ncontext_cap = 10\n"


@cache
def children():
    """2,300 parents over the cap, three of them skewed, and some with few children or no parent."""
    random = Random(0)
    parents = [
        "001" + "".join(random.choices(ascii_letters + digits, k=12)) + "AAA" for _ in range(2600)
    ]
    sizes = [41, 500, 3000] + [random.randint(11, 40) for _ in range(2297)] + [10] * 300
    return Counter(dict(zip(parents, sizes, strict=True)))


@pytest.fixture
def store(org):
    lookups = [*children().elements(), *[None] * 100]
    org.put("Case", pl.DataFrame({"Id": "500000000000001AAA", "AccountId": lookups}))
    org.put(
        "Note__c", pl.DataFrame({"Id": ["a00000000000001AAA"], "OwnerId": "005000000000001AAA"})
    )
    return only("parent_counts", settings=SETTINGS)


@pytest.mark.parametrize(
    ("timeout_above_rows", "is_exported"), [(None, False), (9000, False), (2000, True)]
)
def test_counts_are_exact_past_2000_groups_and_through_timeouts(
    org, store, timeout_above_rows, is_exported
):
    org.timeout_above_rows = timeout_above_rows
    assert not store.sync().failed
    stored = store.sql_rows(
        "select parent_id, children from sf_parent_counts where parent_id is not null"
    )[1]
    assert dict(stored) == {parent: size for parent, size in children().items() if size > 10}
    assert any("jobs/query" in request.path for request in org.requests) == is_exported
    result = store.audit("skew")
    assert result.tables["skewed_parents"]["children"].to_list() == [3000, 500, 41]
    assert result.indicator("parents_over_context_cap").value == 2300


def test_small_objects_are_skipped_plans_are_asked_for_and_a_day_is_counted_once(org, store):
    store.sync()
    assert not [request for request in org.requests if "Note__c" in (request.query or "")]
    assert set(store.audit("skew").tables["skewed_parents"]["selectivity_from"]) == {"query plan"}
    rows, org.requests = count(store, "parent_counts"), []
    assert not store.sync().failed
    assert not [request for request in org.requests if "GROUP BY" in (request.query or "")]
    assert count(store, "parent_counts") == rows


def test_an_object_that_cannot_be_counted_is_no_pass(org):
    org.put("Asset", pl.DataFrame({"Id": "02i000000000001AAA", "AccountId": list(children())}))
    org.put("Case", pl.DataFrame({"Id": "500000000000001AAA", "AccountId": list(children())}))
    store = only("parent_counts", settings=SETTINGS)
    org.forbidden.add("Case")
    assert "Case could not be counted" in store.sync().sources[0].detail
    assert store.audit("skew").verdict == "inconclusive"
    org.forbidden.clear()
    assert not store.sync().failed
    assert store.audit("skew").verdict == "pass"


def test_debug_logs_are_read_once_and_not_kept(org):
    body = (
        "09:00:00.1 (1)|CODE_UNIT_STARTED|[EXTERNAL]|01p000000000001|FindOrder.run(List<Id>)\n"
        "09:00:00.2 (2)|LIMIT_USAGE_FOR_NS|(default)|\n  Maximum CPU time: 8000 out of 10000\n"
    )
    org.put(
        "ApexLog",
        pl.DataFrame([{"Id": "07L000000000001AAA", "StartTime": ago(hours=1), "Body": body}]),
    )
    store = only("log_limits")
    assert not store.sync().failed + store.sync().failed
    assert sum(request.path.endswith("/Body") for request in org.requests) == 1
    (finding,) = store.audit("capacity").findings
    assert (finding.severity, finding.title) == (
        "medium",
        "FindOrder.run used 80.0% of its limit on CPU time",
    )
    assert "Queueable Apex" in finding.remedy


@pytest.mark.parametrize(("most_children", "verdict"), [(40, "breach"), (4000, "inconclusive")])
def test_an_object_that_refuses_to_be_counted_ends_nothing(org, store, most_children, verdict):
    org.put("Account", pl.DataFrame({"Id": ["001000000000001AAA"]}))
    links = {"Id": "06A000000000001AAA", "LinkedEntityId": list(children())}
    org.put("ContentDocumentLink", pl.DataFrame(links))
    org.put("Visit__c", pl.DataFrame({"Id": "a00000000000001AAA", "AccountId": list(children())}))
    settings = f"[skew]\nmost_children = {most_children}\n"
    store = only("parent_counts", settings=settings)
    assert not store.sync().failed
    result = store.audit("skew")
    assert (result.verdict, set(result.tables["relationships"]["object"])) == (
        verdict,
        {"Case", "Visit__c"},
    )
    assert "refused to count ContentDocumentLink" in " ".join(result.notes)
    ignoring = only("parent_counts", settings=f'{settings}ignore = ["ContentDocumentLink"]')
    assert ignoring.audit("skew").verdict == verdict.replace("inconclusive", "pass")
