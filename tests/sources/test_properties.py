"""Seeded properties of the parsers that we wrote: payloads, ids, debug logs and CSV layout."""

import csv
import gzip
import html
import io
import json
import string
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afaudit.database import connect
from afaudit.sources import debug_log
from afaudit.sources.formats import envelope, to_parquet
from afaudit.store.staging import define_kinds
from tests.sources.exports import long_id
from tests.traces import START

quick = settings(max_examples=25)
texts = st.text(st.sampled_from("ab &;#<>\"'\\\n,:{}[]é0"), max_size=12) | st.sampled_from(
    ["&quot;", "&amp;quot;", "error", "None"]
)
values = st.recursive(
    texts | st.integers(0, 99) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
ids = st.text(string.ascii_letters + string.digits, min_size=15, max_size=15)


@pytest.fixture(scope="module")
def database():
    with connect() as database:
        define_kinds(database)
        yield database


def each(database, expression, inputs):
    script = f"select {expression} from unnest($inputs::varchar[]) as inputs(value)"
    return [result for (result,) in database.tuples(script, inputs=inputs)]


def escaped(text):
    return html.escape(text).replace("&#x27;", "&#39;").replace("\\", "&#92;")


@quick
@given(values)
def test_a_payload_is_decoded_exactly_once(database, value):
    written = [write({"key": value}) for write in (json.dumps, repr)]
    assert each(database, "as_payload(value)", [*written, *map(escaped, written)]) == written * 2


@quick
@given(values, st.sampled_from(["error", "success"]))
def test_a_steps_own_status_decides_in_every_dialect(database, data, status):
    quoted = json.dumps({"__action_execution_status__": "error"})
    output = {"data": data, "earlier": quoted, "__action_execution_status__": status}
    written = [json.dumps(output), json.dumps(output, indent=2, separators=(",", " : "))]
    written += [repr(output | {"earlier": None}), *map(escaped, written)]
    assert set(each(database, "is_error_payload(as_payload(value))", written)) == {
        status == "error"
    }


@quick
@given(st.dictionaries(st.sampled_from("abcd"), values))
def test_arguments_are_the_same_in_any_order_and_spacing(database, arguments):
    backwards = dict(reversed(arguments.items())) | {"__tool_idx__": 3}
    written = [json.dumps({"actionInput": arguments}), json.dumps(backwards, indent=1)]
    first, second = each(database, "action_arguments(value)", written)
    assert first == second


@quick
@given(st.lists(st.text(st.characters(codec="utf-8")) | texts, min_size=1))
def test_no_text_breaks_a_rule_or_reaches_a_reason(database, inputs):
    rules = "is_error_text is_error_payload action_arguments records_returned record_hashes"
    calls = ", ".join(f"{rule}(as_payload(value))" for rule in rules.split())
    for reason, *_ in each(database, f"(failure_reason('~' || value), {calls})", inputs):
        assert "~" not in reason


def test_a_payload_may_nest_to_any_depth(database):
    deep = '{"a":' * 200_000 + "1" + "}" * 200_000
    assert each(database, "(records_returned(value), action_arguments(value))", [deep]) == [
        (0, deep)
    ]


@quick
@given(st.lists(ids, min_size=1, unique=True))
def test_both_lengths_of_an_id_are_one_id_and_case_tells_ids_apart(database, short):
    short = list({*short, *map(str.swapcase, short)})
    long = list(map(long_id, short))
    found = each(database, "as_record_id(value)", [*short, *long, *(f" {id} " for id in short)])
    assert found == long * 3
    assert len({id.upper() for id in found}) == len(short)


def test_a_recorded_id(database):
    assert each(database, "as_record_id(value)", ["001Da00000xnAkB"]) == ["001Da00000xnAkBIAU"]


blocks = st.tuples(
    st.sampled_from(["(default)", "pkg"]),
    st.dictionaries(
        st.sampled_from(["Number of SOQL queries", "Maximum CPU time", "Maximum heap size"]),
        st.integers(0, 10**7),
        min_size=1,
    ),
    texts,
)


@quick
@given(st.lists(blocks, max_size=5), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_debug_log_gives_the_peak_of_each_limit(blocks, end, is_cut):
    at, peaks = "09:30:00.1 (12345)|", {}
    lines = ["66.0 APEX_CODE,FINE", f"{at}CODE_UNIT_STARTED|[EXTERNAL]|01p|Orders.find('Ada')"]
    for namespace, uses, noise in blocks:
        lines += [f"{at}USER_DEBUG|{noise}", "  Number of SOQL queries: 99999999 out of 100"]
        lines.append(f"{at}LIMIT_USAGE_FOR_NS|{namespace}|")
        for label, used in uses.items():
            lines.append(f"  {label}: {used} out of 100{' ******* CLOSE TO LIMIT' * (used > 80)}")
            key = (namespace.strip("()"), label.removeprefix("Number of ").removeprefix("Maximum "))
            peaks[key] = max(peaks.get(key, 0), used)
        lines.append("")
    lines += ["*** Skipped 9 bytes of detailed log"] * is_cut
    Path("a.log.gz").write_bytes(gzip.compress(end.join([*lines, ""]).encode()))
    rows = debug_log.limit_rows(Path("a.log.gz"), START)
    assert {(row[2], row[3]): row[4] for row in rows} == peaks
    assert all((row[1], row[5], row[6]) == ("Orders.find", 100, is_cut) for row in rows)


@quick
@given(
    st.lists(st.tuples(texts | st.just("a\n \n,\n\nTotal"), st.sampled_from(["", "\n", " \n"]))),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_no_cell_is_taken_for_an_empty_row_or_a_footer(database, rows, separator, end):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=end, quoting=csv.QUOTE_ALL)
    writer.writerow(["Id", "Text"])
    for number, (text, gap) in enumerate(rows):
        file.write(gap)
        writer.writerow([f"707{number:012}", text])
    Path("a.csv").write_bytes(file.getvalue().encode())
    parquet = to_parquet(database, Path("a.csv"), Path("a.parquet"), lambda headers: True)
    found = database.tuples("select concat(Text) from read_parquet($path)", path=str(parquet))
    assert found == [(text,) for text, _ in rows]


@quick
@given(st.lists(values), values, st.integers(1, 9))
def test_a_reply_is_unwrapped_wherever_its_chunks_end(rows, other, size):
    whole = json.dumps({"status": 0, "result": {"records": rows, "other": other}}).encode()
    first = whole.index(b"[") + 1
    chunks = [whole[:first], *(whole[at : at + size] for at in range(first, len(whole), size))]
    file = io.BytesIO()
    reply = envelope.unwrap(chunks, file, Path())
    assert (json.loads(file.getvalue()), reply["result"]) == (rows, {"records": [], "other": other})
