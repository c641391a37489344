"""Exports of any object, counted by parent. Their forms are covered in test_forms."""

import json
import os
from pathlib import Path

import pytest

from afaudit.errors import BadFile
from tests.conftest import REFERENCE
from tests.sources.exports import long_id, staged

ACME, OTHER = "001Kb00001AbCdE", "001Kb00001abcde"


def write(name, header, cells, numbers, prefix="003", saved_at=0):
    rows = (f"{prefix}{number:012}{cells}" for number in numbers)
    Path(name).write_text("\n".join([header, *rows]))
    os.utime(name, (1.8e9 + saved_at,) * 2)
    return name


def counts(*paths):
    """Children by parent. Under None, the number of records and of parents."""
    return {
        (row["object"], row["field"], row["parent_id"] and row["parent_id"][:15]): (
            row["children"] or (row["records"], row["parents"])
        )
        for row in staged(*paths, as_of=None)[0]["parent_counts"]
    }


def test_the_reference_org():
    expected = json.loads((REFERENCE / "expected.json").read_text())["skew"]["skewed_parents"]
    rows = staged(REFERENCE / "export" / "Opportunity.parquet")[0]["parent_counts"]
    skewed = [row for row in rows if (row["children"] or 0) > 10_000]
    found = [{key: row[key] for key in expected[0]} for row in skewed]
    assert sorted(found, key=lambda row: row["field"]) == expected


def test_overlapping_files_with_either_length_of_id_count_each_record_once():
    write("a.csv", "Id,AccountId", f",{ACME}", [*range(60), 0])
    write("b.csv", "ID,ACCOUNTID", f"AAA,{long_id(ACME)}", range(40, 100))
    write("c.csv", "Contact ID,Account ID", f",{OTHER}", range(100, 151))
    assert counts(".") == {
        ("Contact", "AccountId", ACME): 100,
        ("Contact", "AccountId", OTHER): 51,
        ("Contact", "AccountId", None): (151, 2),
    }


def test_null_is_no_parent_and_a_deleted_record_is_no_child():
    for place, empty in enumerate(["", "null", "000000000000000AAA", " ", "-"]):
        write(f"{place}.csv", "Id,AccountId", f",{empty}", range(place * 60, place * 60 + 60))
    write("deleted.csv", "Id,AccountId,IsDeleted", f",{ACME},true", range(300, 400))
    assert counts(".") == {("Contact", "AccountId", None): (300, 0)}


def test_the_newest_row_wins_and_a_narrower_one_blanks_nothing():
    write("old.csv", "Id,AccountId,OwnerId,IsDeleted", f",{ACME},005{1:012},false", range(200))
    write("moved.csv", "Id,AccountId", f",{OTHER}", range(60), saved_at=1)
    write("cleared.csv", "Id,AccountId", ",", range(60, 70), saved_at=1)
    write("deleted.csv", "Id,AccountId,IsDeleted", f",{ACME},true", range(70, 90), saved_at=1)
    found = counts(".")
    assert found["Contact", "AccountId", ACME] == 110
    assert found["Contact", "AccountId", OTHER] == 60
    assert found["Contact", "OwnerId", f"005{1:012}"] == 180


def test_the_time_of_modification_outranks_the_files():
    header = "Id,AccountId,SystemModstamp"
    write("a.csv", header, f",{ACME},2026-11-02T00:00:00Z", range(60))
    write("b.csv", header, f",{OTHER},2026-11-01T00:00:00Z", range(60), saved_at=1)
    assert counts(".")["Contact", "AccountId", ACME] == 60


def test_a_custom_object_is_named_by_its_mark_or_its_file_and_text_is_no_lookup():
    write("Visit__c (2).csv", "Id,Site__c,Note__c", f",{ACME},Hello", range(60), "a01")
    write("x.csv", "Id,Site__r.Id,_", f",{ACME},[Trip__c]", range(60), "a02")
    assert {key[:2] for key in counts(".")} == {("Visit__c", "Site__c"), ("Trip__c", "Site__c")}


def test_fields_that_a_kept_table_also_has_do_not_make_it_one():
    write("Call__c.csv", "Id,Name,Topic__c,Status__c,Site__c", f",a,b,c,{ACME}", range(9), "a01")
    write("b.csv", "Id,Status,ChannelType__c,AccountId", f",New,Web,{ACME}", range(9), "500")
    assert {key[0] for key in counts(".")} == {"Call__c", "Case"}


def test_a_report_with_no_id_of_its_own_is_not_counted():
    Path("a.csv").write_text("Account ID,Owner ID\n" + f"{ACME},005{1:012}\n" * 60)
    assert "no column has a record id of its own" in staged("a.csv")[1].skipped[0].reason


@pytest.mark.parametrize(
    ("cells", "message"),
    [(",1.2E+14,false", "AccountId: '1.2E.14' is not"), (f",{ACME},maybe", "IsDeleted: 'maybe'")],
)
def test_a_damaged_value_is_named(cells, message):
    write("a.csv", "Id,AccountId,IsDeleted", f",{ACME},false", range(60))
    write("b.csv", "Id,AccountId,IsDeleted", cells, [99])
    with pytest.raises(BadFile, match=f"b.csv, row 1, column {message}"):
        staged(".")
