"""However a file is laid out or spelled, the same rows reach the store."""

import json
import re
from pathlib import Path

import polars as pl
import pytest

from tests.conftest import CASES
from tests.sources import exports
from tests.sources.exports import TIMES, export, frames, staged, times_as
from tests.traces import Traces

SOME = ("messages", "jobs")


def renamed(rename):
    def spell(header):
        found = re.fullmatch(r"ssot__(\w+)__c", header)
        return rename(found[1]) if found else header

    return lambda frame, path: frame.rename(spell).write_parquet(path)


def lake_object(name):
    name = {"AiAgentSessionEndType": "SessionEndType"}.get(
        name, re.sub("(Type|Role)$", r"\1Id", name)
    )
    return f"{name[0].lower()}{name[1:]}__c"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("clean"))
        return staged(export(pl.DataFrame.write_parquet, "parquet"))[0]


def assert_clean(clean, folder, **options):
    tables, remarks = staged(folder, **options)
    assert remarks.skipped == remarks.warnings == []
    assert tables == {name: clean[name] for name in tables}


SPELLINGS = {
    "data space": "sales__{}__c".format,
    "standard": lambda name: f"std__{'NameInterfaceField' if name == 'Name' else name}__c",
    "lake object": lake_object,
    "help names": lambda name: f"{name.removeprefix('Related')}__c",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling(clean, spelling):
    names = ("sessions", "participants", "steps")
    assert_clean(clean, export(renamed(SPELLINGS[spelling]), "parquet", names))


def lines(edit):
    """A CSV whose records, the header first, are edited as text."""

    def write(frame, path):
        rows = [row.write_csv(include_header=False)[:-1] for row in frame.iter_slices(1)]
        path.write_bytes(edit(",".join(frame.columns), rows).encode())

    return write


def without_nulls(frame, path):
    rows = [{k: v for k, v in row.items() if v is not None} for row in frame.to_dicts()]
    path.write_text("\ufeff" + json.dumps([None, {}, *rows]))


def mixed_ends(header, rows):
    return "".join(row + ("\r\n", "\n", "\r")[n % 3] for n, row in enumerate([header, *rows]))


def with_empty_rows(header, rows):
    empty = ["", "   ", "," * header.count(","), ",", '"",""', "\t"]
    return "\n".join(["", " ", header, *empty, rows[0], *empty, *rows[1:], *empty])


def typed(zone):
    times = TIMES.str.to_datetime(time_zone="UTC")
    times = times.dt.convert_time_zone(zone) if zone else times.dt.replace_time_zone(None)
    return lambda frame, path: frame.with_columns(times).write_parquet(path)


def with_times(format, zone="UTC"):
    return lambda frame, path: times_as(frame, format, zone).write_csv(path)


LAYOUTS = {
    "semicolons": (lambda frame, path: frame.write_csv(path, separator=";"), "CSV"),
    "tabs and null": (lambda f, path: f.write_csv(path, separator="\t", null_value="null"), "txt"),
    "sep line": (lambda f, path: path.write_text("sep=|\n" + f.write_csv(separator="|")), "csv"),
    "column order": (lambda f, path: f[:, ::-1].rename(str.lower).write_csv(path), "csv"),
    "mixed line ends": (lines(mixed_ends), "csv"),
    "empty rows": (lines(with_empty_rows), "csv"),
    "title": (lines(lambda top, rows: "\n".join(['My 5" export, v2; new', "", top, *rows])), "csv"),
    "joined": (lines(lambda top, rows: "\n".join([top, rows[0], top, *rows[1:]])), "csv"),
    "short ids": (lambda frame, path: exports.short_ids(frame).write_csv(path), "csv"),
    "json lines": (exports.gzipped(pl.DataFrame.write_ndjson), "jsonl.gz"),
    "json without nulls": (without_nulls, "json"),
    "typed times": (typed("Asia/Tokyo"), "parquet"),
    "typed times with no zone": (typed(None), "parquet"),
    "offsets": (with_times("%Y-%m-%dT%H:%M:%S%.3f%z", "Asia/Kolkata"), "csv"),
    "hyper times": (with_times("%Y-%m-%d %H:%M:%S%.f+00"), "csv"),
    "v2 times": (with_times("%Y-%m-%d %H:%M:%S%.3f UTC"), "csv"),
    "epoch times": (with_times("%s000"), "csv"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(clean, layout):
    assert_clean(clean, export(*LAYOUTS[layout], SOME))


@pytest.mark.parametrize(
    ("write", "suffix"), [(exports.cli_csv, "csv"), (exports.cli_json, "json")]
)
def test_what_powershell_redirects(clean, write, suffix):
    folder = export(write, suffix, ["messages"])
    for path in folder.iterdir():
        path.write_text(path.read_text(), encoding="utf-16")
    assert_clean(clean, folder)
    assert_clean(clean, folder, encoding="utf-16")


def test_each_unrecognised_file_is_named(run, tmp_path):
    folder = Traces().many(1).export(tmp_path / "export")
    strays = {
        "notes.txt": b"Hello",
        "ragged.csv": b"a,b\n1,2,3\n",
        "cases.json": b'[{"Id": "500000000000001", "Status": "New"}]',
        "empty.csv": b"",
        "blank.csv": b"\n \n",
        "latin.csv": b"pr\xe9nom\nZo\xeb\n",
        "tsconfig.json": b'{"strict": true // always\n}',
        "deep.json": b"[" * 5000 + b"]" * 5000,
        "wide.csv": b"Id,AccountId" + b"".join(b",c%d" % n for n in range(2000)),
        "aura.json": b'{"actions": [{"state": "SUCCESS", "returnValue": {"total": 1}}]}',
        "billing.json": b'{"plan": "gold", "planId": 7}',
        "bots.json": b'[{"Id": "0Xx000000000001", "DeveloperName": "Agent"}]',
        "cut.json": b'{"items": [{"id": "a", "state": {"ContactId": null}}',
        "evals.json": b'[{"id": "1", "outputs": ["a"], "evaluations": []}]',
        "locked.xlsx": bytes.fromhex("d0cf11e0"),
        "report.xls": b"<html>",
        "none.json": b'{"status": 0, "result": {"records": [], "totalSize": 0}}',
        "page.json": b'{"data": [["a"]], "returnedRows": 1}',
        "partial.csv": frames()["steps"].drop("ssot__AiAgentInteractionId__c").write_csv().encode(),
    }
    for name, content in strays.items():
        (folder / name).write_bytes(content)
    ran = run("import", folder)
    assert ran.code == 0
    assert re.search(r"AiAgentInteractionStep +1 +1 +1 +0", ran.out)
    assert [name for name in strays if name not in ran.err] == []
    assert "looks like AiAgentInteractionStep but lacks AiAgentInteractionId" in ran.err


def test_a_title_and_a_footer_are_counted():
    Path("a.csv").write_text(f"Jobs\n{frames()['jobs'].write_csv()}Total,2\n\nAcme, Inc.\n")
    tables, remarks = staged("a.csv")
    assert len(tables["async_jobs"]) == 2
    assert remarks.notes == ["a.csv: lines left out as title, totals or footer: 3."]


@pytest.mark.parametrize("write", [exports.cli_json, exports.query_sql])
def test_a_reply_that_is_short_of_its_total_says_so_until_all_pages_are_there(write):
    for number, page in enumerate(frames()["jobs"].iter_slices(1)):
        write(page, Path(f"{number}.json"), total=2)
    (warning,) = staged("0.json")[1].warnings
    assert "0.json was cut short: it has 1 of the query's 2 rows" in warning
    assert staged("0.json", "1.json")[1].warnings == []


def test_exactly_fifty_thousand_rows_is_suspect():
    rows = "".join(f"003{number:012},\n" for number in range(50_000))
    Path("a.csv").write_text(f"Id,AccountId\n{rows}")
    assert "exactly 50,000 rows" in staged("a.csv")[1].warnings[0]


LIMITS = {"DailyApiRequests": {"Max": 9, "Remaining": 4, "An app": {"Max": 0, "Remaining": 0}}}
LISTED = {"status": 0, "result": [{"name": "DailyApiRequests", "max": 9, "remaining": 4}]}
LIMIT = {"name": "DailyApiRequests", "maximum": 9, "remaining": 4}


@pytest.mark.parametrize(
    ("name", "content", "table", "row"),
    [
        ("a.json", json.dumps(LIMITS), "limits", LIMIT),
        ("a.json", json.dumps(LISTED), "limits", LIMIT),
        ("a.csv", "AsyncApexJobId,JobPosition\n707000000000001,3", "flex_queue", {"position": 3}),
        ("a.csv", "Name,Topic,Status\nT,Order__e,Error", "subscribers", {"status": "Error"}),
    ],
)
def test_a_snapshot_is_dated_by_the_option_or_else_by_its_file(name, content, table, row):
    Path(name).write_text(content)
    (found,) = staged(name)[0][table]
    assert found.items() >= row.items()
    assert found["observed_at"].isoformat() == "2026-11-03T00:00:00+00:00"
    tables, remarks = staged(name, as_of=None)
    assert tables[table][0]["observed_at"].timestamp() == pytest.approx(Path(name).stat().st_mtime)
    assert "--as-of" in remarks.notes[0]


def test_a_debug_log_is_known_by_its_lines():
    at = "09:30:00.1 (1)|"
    Path("a.txt").write_text(
        f"{at}LIMIT_USAGE_FOR_NS|(default)|\n  Maximum CPU time: 7 out of 10\n"
    )
    Path("b.log").write_text(f"{at}USER_DEBUG|Hello\n")
    tables, remarks = staged(".")
    assert [(row["name"], row["used"]) for row in tables["log_limits"]] == [("CPU time", 7)]
    assert "it has no limit usage" in remarks.skipped[0].reason


def test_json_that_is_no_export_stops_no_folder():
    tables, remarks = staged(CASES / "stray-json-stops-import")
    assert list(tables) == ["limits"]
    assert [Path(skipped.file).name for skipped in remarks.skipped] == ["eval-run.json"]


@pytest.mark.parametrize(
    "above", [" »   Warning: update [2.1] available.\n", "[WARN] Beta\nMore\n\n"]
)
@pytest.mark.parametrize(
    ("write", "suffix"), [(exports.cli_json, "json"), (exports.cli_csv, "csv")]
)
def test_a_warning_above_the_command_lines_output_is_passed_over(clean, above, write, suffix):
    folder = export(write, suffix, ["jobs"])
    for path in folder.iterdir():
        path.write_text(above + path.read_text())
    assert_clean(clean, folder)
