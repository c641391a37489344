"""Each tool's export gives the audits of the plain Parquet files."""

import polars as pl
import pytest

from tests.sources import exports
from tests.sources.exports import audited, export

CHICAGO = {"timezone": "America/Chicago"}
FORMS = {
    "data loader": (exports.data_loader, "csv", {}),
    "sf json": (exports.cli_json, "json", {}),
    "sf csv, gzipped": (exports.gzipped(exports.cli_csv), "csv.gz", {}),
    "inspector": (exports.inspector, "csv", {}),
    "workbench": (exports.workbench, "csv", {}),
    "report csv": (
        exports.report_csv,
        "csv",
        {"date_order": "mdy", "encoding": "cp1252"} | CHICAGO,
    ),
    "report xlsx": (exports.report_xlsx, "xlsx", CHICAGO),
    "query-sql": (exports.query_sql, "json", {}),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("clean"))
        found = audited(export(pl.DataFrame.write_parquet, "parquet"))
    assert all(found[1])
    return found


@pytest.mark.parametrize("form", FORMS)
def test_form(clean, form):
    write, suffix, options = FORMS[form]
    assert audited(export(write, suffix), **options) == clean


def test_the_community_layout_has_moments_for_messages_and_no_participants(clean):
    def write(frame, path):
        name = frame.name
        if name == "participants":
            name = "messages"
            frame = frame.rename(
                {"ssot__AiAgentSessionParticipantRole__c": "RequestSummaryText__c"}
            )
        (path.parent / name).mkdir()
        frame.write_parquet(path.parent / name / "data.parquet")

    folder = export(write, "parquet", set(exports.frames()) - {"messages"})
    ((_, conversations), _), ((_, expected), _) = audited(folder), clean
    for key in ("session_id", "agent", "outcome"):
        assert [row[key] for row in conversations] == [row[key] for row in expected]
