"""What cannot be read without guessing stops the import, and the message says what settles it."""

import gzip
import json
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import afaudit
from afaudit.errors import BadFile, BadSetting
from tests.sources.exports import frames, staged

HEADER = "Id;JobType;Status;CreatedDate;TotalJobItems;ExtendedStatus"
UTC = "2026-11-02T09:30:00Z"
PARIS = {"timezone": "Europe/Paris"}


def jobs(times=(UTC,), numbers=None, error=""):
    cells = zip(times, numbers or ["1"] * len(times), strict=True)
    rows = [f"707{n:012};Future;Failed;{t};{count};{error}" for n, (t, count) in enumerate(cells)]
    Path("jobs.csv").write_text("\n".join([HEADER, *rows]))
    return "jobs.csv"


def column(name, path, **options):
    rows = staged(path, **options)[0]["async_jobs"]
    return [row[name] for row in sorted(rows, key=lambda row: row["id"])]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return afaudit.open(tmp_path_factory.mktemp("refusals") / "store.duckdb")


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["11/2/2026 3:30\u202fPM", "11/2/26, 3:30:00 p.m."], "mdy"),
        (["02.11.2026, 15:30", "2. 11. 2026 15.30", "02-11-2026 15:30:00.000"], "dmy"),
        (["2/11/2026 15:30", "13/11/2026 15:30"], None),
        (["11/2/2026 15:30", "11/13/2026 15:30"], None),
        (
            ["2026/11/02 15:30", "2026-11-02T15:30", "Nov 2, 2026, 3:30 PM", "2 Nov 2026 15:30"],
            None,
        ),
    ],
)
def test_local_times(times, order):
    found = column("created_at", jobs(times), date_order=order, **PARIS)
    days = [13 if "13" in time else 2 for time in times]
    assert [time.isoformat() for time in found] == [f"2026-11-{d:02}T14:30:00+00:00" for d in days]


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (
            [UTC, "2/11/2026 9:30"],
            {},
            r"jobs.csv, row 2, column CreatedDate.*--date-order.*--timez",
        ),
        (["13/11/2026 9:30", "11/13/2026 9:30"], PARIS, "--date-order"),
        (["13/11/26 9:30"], PARIS, "--date-order"),
        (["2026-11-02 09:30"], {}, "row 1, column CreatedDate.*no time zone.*--timezone"),
        (
            [UTC, "13/11/2026 9:30"],
            {"date_order": "mdy"} | PARIS,
            "row 2.*'13/11/2026 9:30' is not",
        ),
        (["31/02/26 9:30"], {"date_order": "dmy"} | PARIS, "'31/02/26 9:30' is not"),
        (["2026-11-02"], PARIS, "is not a date with a time of day"),
    ],
)
def test_a_time_is_never_guessed(store, times, options, message):
    with pytest.raises(BadFile, match=message):
        store.import_files(jobs(times), **options)


def test_the_hour_that_repeats_is_named():
    tables, remarks = staged(jobs(["2026-10-25 02:30", "2026-10-25 03:30"]), **PARIS)
    assert "the hour that repeats when the clocks go back (1)" in remarks.warnings[0]
    assert min(row["created_at"] for row in tables["async_jobs"]).hour == 1


@pytest.mark.parametrize(
    ("numbers", "mark", "expected"),
    [
        (["1.234", "2.5"], None, [1.234, 2.5]),
        (["1,234", "1,234,567"], None, [1234, 1234567]),
        (["1.234", "0,5", "1\u00a0000"], None, [1234, 0.5, 1000]),
        (["1.234"], "comma", [1234]),
        (["1,234"], "point", [1234]),
    ],
)
def test_local_numbers(numbers, mark, expected):
    assert column("batches", jobs([UTC] * len(numbers), numbers), decimal=mark) == expected


@pytest.mark.parametrize(("time", "number"), [(UTC, "1,234"), (UTC, "1.234"), (UTC, "NaN")])
def test_a_number_is_never_guessed(store, time, number):
    with pytest.raises(BadFile, match=f"row 1, column TotalJobItems: '{number}'.*--decimal"):
        store.import_files(jobs([time], [number]), **PARIS)


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_code_page_is_never_guessed(form):
    path = Path(f"a.{form}")
    path.write_text(getattr(frames()["messages"], f"write_{form}")(), encoding="cp1252")
    with pytest.raises(BadFile, match=r"a\.\w+, line \d+, is not UTF-8.*--encoding"):
        staged(path)


@pytest.mark.parametrize("option", [{"encoding": "rot13"}, {"date_order": "ymd"}])
def test_a_wrong_option_is_named(store, option):
    with pytest.raises(BadSetting, match=next(iter(option.values()))):
        store.import_files(jobs(), **option)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("steps.parquet", lambda content: content[:-20]),
        ("steps.csv", lambda content: content + b"SECRET,2\n"),
        ("steps.csv", lambda content: content + b"SECRET"),
        ("steps.csv", lambda content: content + b"\nSECRET,2\n"),
        ("steps.csv", lambda content: content + b'1,"SECRET\n\nSECRET'),
        ("steps.csv", lambda content: content + b'"SECRET\nSECRET",1,2,3,4,5,6,7,8,9,0\n'),
        ("steps.csv.gz", lambda content: gzip.compress(content)[:-20]),
        ("steps.csv.gz", lambda content: content),
        ("steps.json", lambda content: content[:-20]),
        ("steps.json", lambda content: content[:-1] + b',"SECRET"]'),
    ],
)
def test_a_damaged_file_is_refused_by_name(run, name, damage):
    path = Path(name)
    getattr(frames()["steps"], f"write_{name.split('.')[1]}")("whole")
    path.write_bytes(damage(Path("whole").read_bytes()))
    ran = run("import", path)
    assert (ran.code, name in ran.err, "SECRET" in ran.err) == (2, True, False)
    assert "Nothing was loaded, because" not in ran.err
    assert not Path("afaudit.duckdb").exists()


def test_two_columns_of_one_name_are_refused():
    Path("a.csv").write_text(f"Id,JobType,Status,CreatedDate,STATUS\n1,Future,Failed,{UTC},Queued")
    with pytest.raises(BadFile, match="two columns named STATUS"):
        staged("a.csv")


def test_a_total_in_another_language_is_not_taken_for_a_record():
    Path("a.csv").write_text("Status,Apex Job ID,Job Type,Submitted Date\nSumme,Anzahl,2,")
    with pytest.raises(BadFile, match="row 1, column Apex Job ID: 'Anzahl' is not a record id"):
        staged("a.csv")


def test_an_excel_error_is_not_read_as_empty():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER.split(";"))
        sheet.write_formula(1, 2, "=1/0", None, "#DIV/0!")
    with pytest.raises(BadFile, match=r"a\.xlsx, cell C2"):
        staged("a.xlsx")


def test_a_sheet_past_the_limit_is_refused_unread():
    with xlsxwriter.Workbook("a.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Id")
        sheet.write(9_999, 16_000, "far")
    with pytest.raises(BadFile, match="past the limit"):
        staged("a.xlsx")


def test_a_long_field_loads_and_one_past_the_limit_does_not(store):
    assert len(column("error", jobs(error="x" * 3_000_000))[0]) == 3_000_000
    huge = "x" * (2**24 + 1)
    with pytest.raises(BadFile, match=r"jobs\.csv, line 2 is past the limit of 16 MB"):
        staged(jobs(error=huge))
    frames()["jobs"].head(1).with_columns(ExtendedStatus=pl.lit(huge)).write_parquet("a.parquet")
    with pytest.raises(BadFile, match=r"row 1, column ExtendedStatus: the value is past.* 16 MB"):
        store.import_files("a.parquet")


def test_nesting_is_limited_but_not_inside_a_string():
    def write(error):
        row = json.dumps(frames()["jobs"].row(0, named=True) | {"ExtendedStatus": 0})
        Path("a.json").write_text(row.replace('Status": 0', f'Status": {error}'))
        return "a.json"

    assert column("error", write("[" * 99 + "]" * 99)) == ["[" * 99 + "]" * 99]
    assert column("error", write(json.dumps('\\"[' * 500))) == ['\\"[' * 500]
    with pytest.raises(BadFile, match=r"a\.json is nested past the limit of 100"):
        staged(write("[" * 100 + "]" * 100))
