"""What a sync leaves in Data 360: other orgs' rows, and tables that no audit reads."""

import polars as pl
import pytest

import afaudit
from afaudit.errors import BadFile, WrongOrg
from tests.conftest import figures
from tests.sync.conftest import SESSIONS, ago, count, only, simulated

OTHER = "00D000000000002AAA"


def shared(frame):
    """The same rows, and a companion org's under other ids."""
    if "ssot__ExternalSourceId__c" not in frame.columns:
        return frame
    ids = pl.col("^ssot__(AiAgent[A-Za-z]+)?Id__c$") + "-other"
    return pl.concat([frame, frame.with_columns(ids, ssot__ExternalSourceId__c=pl.lit(OTHER))])


@pytest.mark.parametrize("settings", ["", "text_share = 0.2"])
def test_a_shared_data_space_gives_this_orgs_rows(org, settings):
    sources = ("sessions", "participants", "interactions", "messages", "steps")
    for name, frame in simulated().items():
        org.put(name, frame)
    alone = afaudit.open("alone.duckdb", only(*sources, settings=settings).config)
    alone.sync()
    for name, frame in simulated().items():
        org.put(name, shared(frame))
    store = afaudit.open()
    assert not store.sync().failed
    assert figures(store) == figures(alone)
    counts = {checkup.source: checkup.rows for checkup in store.doctor().sources}
    assert counts["AiAgentSession"] == len(simulated()[SESSIONS])
    assert org.org_id[:15] in store.sync_queries()["AiAgentSession"][0]


def test_a_data_space_with_only_other_orgs_rows_is_not_taken_for_empty(org):
    org.put(SESSIONS, simulated()[SESSIONS].with_columns(ssot__ExternalSourceId__c=pl.lit(OTHER)))
    (failed,) = only("sessions").sync().failed
    assert "only other orgs' rows" in failed.detail


def test_an_export_of_one_is_imported_for_the_org_that_is_named():
    shared(simulated()[SESSIONS]).write_parquet("sessions.parquet")
    store = afaudit.open()
    with pytest.raises(WrongOrg, match="--org-id"):
        store.import_files("sessions.parquet")
    with pytest.raises(BadFile, match="No row is from org 00D000000000003"):
        store.import_files("sessions.parquet", org_id="00D000000000003")
    assert "other orgs left out" in store.import_files("sessions.parquet", org_id=OTHER).notes[0]
    assert store.sql("select distinct org_id from sf_sessions").item() == OTHER[:15]


def test_a_table_that_no_audit_reads_is_synced_only_on_request(org):
    row = {"Id__c": "a", "FeedbackText__c": "Slow", "CreatedDate__c": ago(hours=2)}
    org.put("GenAiFeedbackAdditionalInfo_std__dlm", pl.DataFrame([row]))
    assert only("feedback_details").sync().sources == []
    store = only("feedback_details", settings='also = ["GenAIFeedbackDetail"]')
    store.sync()
    assert count(store, "feedback_details") == 1
