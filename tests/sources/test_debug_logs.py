from pathlib import Path

import pytest

import afaudit
from tests.conftest import CASES
from tests.sources.exports import staged


def capacity(case):
    store = afaudit.open()
    assert store.import_files(CASES / case).skipped == []
    return store.audit("capacity")


def rows_of(*events):
    Path("a.log").write_text("".join(f"09:00:00.0 (1)|{event}\n" for event in events))
    return staged("a.log")[0]["log_limits"]


def test_each_log_is_filed_under_the_code_that_ran():
    result = capacity("debug-log-entry-point")
    assert result.tables["headroom"].filter(limit_name="SOQL queries")[
        "entry_point", "used"
    ].rows() == [
        ("Invoices.sendLater", 190),
        ("KayakPanel.loadAll", 80),
        ("Reminders.queue", 3),
        ("KayakPanel.ping", 1),
    ]


@pytest.mark.parametrize(
    ("case", "entry_point", "share"),
    [("flow-only-debug-log", "Flow:Case", 0.975), ("utf16-debug-log", "KayakApi.book", 0.97)],
)
def test_a_log_of_a_flow_or_in_utf_16_shows_its_breach(case, entry_point, share):
    result = capacity(case)
    assert result.tables["headroom"]["entry_point", "peak_share"].row(0) == (entry_point, share)
    assert result.verdict == "breach"


@pytest.mark.parametrize(
    ("units", "name"),
    [
        (["TRIGGERS", "01q|Tidy on Case trigger event BeforeInsert|__sfdc_trigger/Tidy"], "Tidy"),
        (
            ["Validation:Account:001000000000001", "DuplicateDetector", "Flow:Account"],
            "Flow:Account",
        ),
        (["QueueableHandler", "01p|Receipts"], "Receipts"),
        (["SerialBatchApexRangeChunkHandler", "01p|Rollup"], "Rollup"),
        (["066|VF: /apex/Portal"], "/apex/Portal"),
        (["066|ns.VFRemote: ns.Portal invoke(save)"], "ns.Portal.save"),
        (["01p|FutureHandlerTest.run(String)"], "FutureHandlerTest.run"),
        (["FutureHandler - state load"], "(unknown)"),
    ],
)
def test_entry_point(units, name):
    starts = [f"CODE_UNIT_STARTED|[EXTERNAL]|{unit}" for unit in units]
    assert rows_of(*starts, "LIMIT_USAGE|[1]|DML|1|150")[0]["entry_point"] == name


def test_each_limit_has_one_peak_whichever_line_reports_it():
    rows = rows_of(
        "LIMIT_USAGE_FOR_NS|(default)|\n  Number of DML rows: 9 out of 10000\n"
        "  Maximum CPU time: 0 out of 10000",
        "LIMIT_USAGE_FOR_NS|acme|\n  Number of SOQL queries: 90 out of 100",
        "LIMIT_USAGE_FOR_NS|acme|\n  Number of SOQL queries: 120 out of 200",
        "LIMIT_USAGE|[4]|SOQL|90|100",
        "LIMIT_USAGE|[5]|FIELDS_DESCRIBES|140|100",
        "FLOW_ELEMENT_LIMIT_USAGE|2 DML rows, total 11 out of 10000",
        "FLOW_BULK_ELEMENT_LIMIT_USAGE|75 ms CPU time, total 80 out of 15000",
        "FLOW_INTERVIEW_FINISHED_LIMIT_USAGE|SOQL query rows: 7 out of 50000",
    )
    assert sorted((row["namespace"], row["name"], row["used"]) for row in rows) == [
        ("acme", "SOQL queries", 90),
        ("default", "CPU time", 80),
        ("default", "DML rows", 11),
        ("default", "query rows", 7),
    ]


@pytest.mark.parametrize(
    ("error", "row"),
    [
        ("Apex CPU time limit exceeded", ("default", "CPU time", 60_000, 60_000)),
        ("Too many SOQL queries: 101", ("default", "SOQL queries", 101, 100)),
        ("acme:Too many query rows: 50001", ("acme", "query rows", 50_001, 50_000)),
    ],
)
def test_a_limit_that_ended_the_transaction_was_used_up(error, row):
    usage = "LIMIT_USAGE_FOR_NS|(default)|\n  Maximum CPU time: 3 out of 60000"
    rows = rows_of(f"FATAL_ERROR|System.LimitException: {error}", usage)
    assert row in [
        (limit["namespace"], limit["name"], limit["used"], limit["maximum"]) for limit in rows
    ]
