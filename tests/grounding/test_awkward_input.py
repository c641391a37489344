"""Customers and tools write the text, so no text may crash the detector or stall it."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afaudit.grounding.case import Case, Source
from afaudit.grounding.detector import REASONS, THRESHOLD, assess

REPLY = "Order ORD-1001 is shipped and not refundable. I have refunded the $5 difference [9]."
WORDS = [*REPLY.split(), "\n", "Monday", "9:30", "open", "May", "1e999", "\ud800", "²", "İ", "%"]
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join)
KEYS = st.sampled_from(["id", "status", "total", "Monday", "isRefundable", ""]) | TEXTS
RECORDS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
SOURCES = st.builds(
    Source,
    st.sampled_from(["action", "retrieval", "user", "source"]),
    TEXTS | RECORDS.map(json.dumps) | RECORDS.map(repr),
)


def repeated(unit):
    return lambda size: unit * (size // len(unit))


def numbered(unit):
    return lambda size: "".join(
        unit.replace("#", str(10_000 + n)) for n in range(size // len(unit))
    )


SHAPES = {
    **{unit: repeated(unit) for unit in ["a", "1", " ", ".", "1,", "A-1", "a@", "Aa ", "[", "&"]},
    **{unit: repeated(unit) for unit in ["sorry, ", "i have now ", "http://", "1h1", "\n- "]},
    "amounts": numbered("Order ORD-# is shipped, total $#.50 more. "),
    "records": lambda size: "[" + numbered('{"id":"ORD-#","total":#,"shipped":true},')(size) + "0]",
    "keys": lambda size: "{" + numbered('"k#":"ORD-#",')(size) + '"a":0}',
    "deep lists": lambda size: "[" * (size // 2) + "]" * (size // 2),
    "deep objects": lambda size: '{"a":' * (size // 6) + "1" + "}" * (size // 6),
    "long integer": lambda size: "[" + "9" * size + "]",
    "sums": lambda size: "[" + "1+" * (size // 2) + "1]",
}


def seconds(text):
    cases = [Case(REPLY, (Source("action", text),)), Case(text, (Source("action", text + " "),))]
    started = time.thread_time()
    assess(cases)
    return time.thread_time() - started


@pytest.mark.parametrize("shape", SHAPES)
def test_time_grows_in_step_with_size(shape):
    small, large = (seconds(SHAPES[shape](size)) for size in (5_000, 40_000))
    # A pause of the garbage collector is no growth, and does not come twice.
    if large >= 24 * small + 0.15:
        large = seconds(SHAPES[shape](40_001))
    # Eight times the text would take 64 times as long if the work were quadratic.
    assert large < 24 * small + 0.15


@pytest.mark.parametrize(
    "text",
    [
        "[NaN, Infinity, 1e999]",
        '{"total": -Infinity}',
        "[0x" + "f" * 5000 + "]",
        "{0x" + "f" * 5000 + ": 1}",
        "{(1, 2): {3}, None: b'x', 1j: ...}",
        "{[]: 1}",
        "[\0]",
        "&#" + "9" * 5000 + ";",
        "[&#" + "9" * 5000 + ";]",
        "[" + "9" * 5000 + "] passage " + "9" * 5000,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_literals_are_read_without_a_crash(text):
    assert not assess([Case(f"{REPLY} {text}", (Source("action", text),))])[0].grounded


@settings(max_examples=150)
@given(TEXTS, st.lists(SOURCES, max_size=3))
def test_any_case_gets_a_consistent_assessment(response, sources):
    (assessment,) = assess([Case(response, tuple(sources))])
    assert assessment.risk == max((claim.risk for claim in assessment.claims), default=0)
    assert assessment.grounded == (assessment.risk < THRESHOLD)
    for claim in assessment.claims:
        assert 0 <= claim.risk <= 1
        assert claim.text == response[claim.start : claim.end]
        assert claim.reason in (REASONS if claim.risk >= THRESHOLD else [None])
