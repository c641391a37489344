"""Every expected failure is an AfauditError, whichever library met it."""

from pathlib import Path

import pytest

import afaudit
from tests.conftest import REFERENCE

CALLS = {
    "two columns of one name": lambda store: store.sql("select 1 as a, 2 as a"),
    "a type that no frame has": lambda store: store.sql("select union_value(a := 1)"),
    "a parameter left out": lambda store: store.sql("select $a", b=1),
    "a parameter of no SQL type": lambda store: store.sql("select $a", a=object()),
    "a late error": lambda store: store.sql(
        "select if(i < 3e6, 1, error('late')) from range(4e6::int) r(i)"
    ),
    "no sheet": lambda store: store.grounding.label("missing.csv"),
    "no workbook": lambda store: store.grounding.label("missing.xlsx"),
    "a folder as a sheet": lambda store: store.grounding.label("."),
    "an empty sheet": lambda store: store.grounding.label("file"),
    "nothing to score": lambda store: store.grounding.score_file("missing.jsonl"),
    "a backup inside a file": lambda store: store.backup("file/copy.duckdb"),
    "a report inside a file": lambda store: store.report("skew", out="file/reports"),
    "a store inside a file": lambda store: afaudit.open("file/a.duckdb").import_files(
        REFERENCE / "export/AgentWork.parquet"
    ),
    "a folder as a store": lambda store: afaudit.open(".").check(),
    "a folder as settings": lambda store: afaudit.open(config="."),
    "init inside a file": lambda store: afaudit.init("file"),
    "a column that no table has": lambda store: store.audit("skew").table(
        "relationships", hide=["x"]
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_failure(reference, name):
    Path("file").touch()
    with pytest.raises(afaudit.AfauditError):
        CALLS[name](reference)
