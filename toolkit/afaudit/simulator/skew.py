"""Weekly counts of the simulated org's children per parent."""

from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Scenario

LARGE_ACCOUNT = "001000000large0AAA"
WEEK = 7 * 86400


def write_counts(rows: Rows, scenario: Scenario) -> None:
    random, defects = rows.random, scenario.defects
    lookups = {
        ("Case", "AccountId"): {
            rows.record_id("001"): int(200 + 4000 * random.random() ** 6) for _ in range(40)
        },
        ("Case", "OwnerId"): {rows.record_id("005"): random.randint(500, 6000) for _ in range(12)},
        ("Order", "Store__c"): {rows.record_id("a02"): random.randint(300, 3000) for _ in range(8)},
    }
    if "skewed_account" in defects:
        lookups["Case", "AccountId"][LARGE_ACCOUNT] = 48_000
    if "skewed_owner" in defects:
        lookups["Case", "OwnerId"][rows.record_id("005")] = 16_000
    growing = rows.record_id("a02")
    for weeks_ago in range(3):
        if "growing_parent" in defects:
            lookups["Order", "Store__c"][growing] = 8600 - 700 * weeks_ago
        for (name, field), parents in lookups.items():
            at = scenario.end - 86400 - weeks_ago * WEEK
            count = {"object": name, "field": field, "observed_at": at}
            rows.add("parent_counts", records="120000", kept_above="200", **count)
            for parent, children in parents.items():
                rows.add("parent_counts", parent_id=parent, children=str(children), **count)
