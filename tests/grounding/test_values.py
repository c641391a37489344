from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afaudit.grounding.values import find_values

PIECES = [*"0159.,:/-$€%@ Tkh²٣", "May ", "pm", "USD", "http://", "2026", "1st", "AB"]
TEXTS = st.text(max_size=100) | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def only(text, **options):
    (value,) = find_values(text, **options)
    return value


@pytest.mark.parametrize(
    ("text", "kind", "reading"),
    [
        ("$1,250.50", "amount", 1250.5),
        ("USD 1250.5", "amount", 1250.5),
        ("1.250,50 €", "amount", 1250.5),
        ("1 250,50 €", "amount", 1250.5),
        ("₹1,25,000", "amount", 125_000),
        ("$1.2 million", "amount", 1_200_000),
        ("$5k", "amount", 5000),
        ("١٢٥ ريال", "amount", 125),
        ("15%", "number", 0.15),
        ("2026年3月4日", "date", (2026, 3, 4)),
        ("4 de marzo de 2026", "date", (2026, 3, 4)),
        ("March 4th", "date", (0, 3, 4)),
        ("14h30", "time", ("time", 870)),
        ("12 am", "time", ("time", 0)),
        ("ORD-10442", "id", "ord10442"),
        ("500Hs00001abcDEF", "id", "500hs00001abcdef"),
        ("(415) 555-0134", "id", "4155550134"),
        ("https://www.example.com/help/.", "link", "example.com/help"),
    ],
)
def test_spellings(text, kind, reading):
    value = only(text)
    assert value.kind == kind
    assert reading in value.readings


def test_a_lone_separator_is_ambiguous_only_outside_english():
    assert only("1.250").readings == (1.25,)
    assert only("1.250", is_english=False).readings == (1250, 1.25)


@settings(max_examples=60)
@given(st.integers(0, 10**11), st.sampled_from(["${:,.2f}", "{:.2f} USD", "€ {:,.2f}"]))
def test_any_amount_is_read_back(cents, form):
    value = only(f"It costs {form.format(cents / 100)}.")
    assert (value.kind, value.readings[0]) == ("amount", cents / 100)


@settings(max_examples=60)
@given(
    st.dates(date(1950, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%d %B %Y", "%b %d %Y", "%m/%d/%Y", "%d.%m.%Y"]),
)
def test_any_date_is_read_back(day, form):
    assert (day.year, day.month, day.day) in only(f"Due on {day:{form}}.").readings


@settings(max_examples=60)
@given(st.times(), st.sampled_from(["%H:%M", "%I:%M %p", "%H:%M:%S"]))
def test_any_time_is_read_back(moment, form):
    assert ("time", moment.hour * 60 + moment.minute) in only(f"At {moment:{form}}.").readings


@settings(max_examples=300)
@given(TEXTS, st.booleans())
def test_values_are_in_order_and_do_not_overlap(text, is_english):
    values = find_values(text, is_english=is_english)
    assert all(0 <= value.start < value.end <= len(text) and value.readings for value in values)
    assert all(first.end <= second.start for first, second in pairwise(values))
