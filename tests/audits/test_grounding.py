from dataclasses import replace

import pytest
from pytest import approx

from afaudit.review.labels import Label
from tests.review.orders import WRONG, accuracy, label_round, orders, truthful
from tests.traces import DAY, Traces, step


def test_with_no_labels_there_is_no_figure_but_the_unconfirmed_ones(load):
    store = load(orders(18, 2))
    result = store.audit("grounding")
    found, detected = map(result.indicator, ("grounding_accuracy", "detector_grounded_rate"))
    assert (result.verdict, found.value) == ("inconclusive", None)
    assert (detected.value, detected.verdict, detected.note) == (0.9, None, "unconfirmed")
    assert result.tables["origins"].select("kind", "name", "suspect").rows() == [
        ("action", "find_order", 2),
        ("topic", "Orders", 2),
    ]
    assert any(
        "may be ungrounded: amount" in one.title and one.session_ids for one in result.findings
    )
    assert "731" not in store.check("grounding").to_json()
    assert store.audit("grounding", include_text=True).tables["riskiest"]["claim"][0] == WRONG


@pytest.mark.parametrize(("labels", "verdict"), [(71, "inconclusive"), (72, "pass")])
def test_a_pass_takes_72_labels_with_no_error(load, labels, verdict):
    store = load(orders(150))
    label_round(store, labels)
    found = accuracy(store, "Agent")
    assert (found.verdict, found.denominator) == (verdict, labels)
    assert found.low == approx(0.025 ** (1 / labels))


def test_a_second_look_at_the_labels_is_held_to_a_stricter_bound(load):
    store = load(orders(150))
    label_round(store, 40)
    # 0.95 ** 94 is the first power under the second round's share of the error, 0.05 / 6.
    assert store.audit("grounding").indicator("labels_needed").value == 94 - 40
    label_round(store, 40)
    found = accuracy(store)
    assert (found.low, found.verdict) == (approx((0.05 / 6) ** (1 / 80)), "inconclusive")


def test_oversampling_the_risky_ones_does_not_bias_the_figure(load):
    store = load(orders(160, 40))
    label_round(store, 100)
    result = store.audit("grounding")
    assert (result.indicator("grounding_accuracy").value, result.verdict) == (approx(0.8), "breach")
    assert result.findings[0].title == "Agent missed its 95% grounding target"
    detector = result.tables["against_labels"].row(0, named=True)
    assert (detector["caught_share"], detector["false_alarms"]) == (1, 0)


def test_an_unfinished_draw_and_labels_picked_by_hand_do_not_count(load):
    store = load(orders(150))
    store.grounding.sample(size=80)
    labels = truthful(store)
    ids = store.sql("select response_id from grounding_scores where grounded").to_series()
    picked = set(ids) - {label.response_id for label in labels}
    store.grounding.label([*labels[1:], *(Label(id, "first", "ungrounded") for id in picked)])
    result = store.audit("grounding")
    assert result.indicator("grounding_accuracy").value is None
    assert "1 of its 80 responses have no label" in " ".join(result.notes)
    store.grounding.label(labels[:1])
    assert (accuracy(store).value, accuracy(store).denominator) == (1, 80)


def test_a_wrong_source_is_grounded_and_reported_apart(load):
    store = load(orders(10))
    store.grounding.sample()
    first, second, *rest = truthful(store)
    store.grounding.label(
        [replace(first, label="source_wrong"), replace(second, label="not_factual"), *rest]
    )
    result = store.audit("grounding")
    found = result.indicator("grounding_accuracy")
    assert (found.value, found.denominator) == (1, 9)
    assert result.tables["wrong_sources"].row(0)[:3] == ("Agent", "find_order", 1)


@pytest.mark.parametrize(("blind", "verdict"), [(10, "pass"), (11, "inconclusive")])
def test_over_a_tenth_unverifiable_is_no_pass(load, blind, verdict):
    valueless = step("ACTION_STEP", output='{"mgr.tool.status": "success"}')
    store = load(orders(blind, traces=orders(90), lookup=valueless))
    label_round(store, 80)
    result = store.audit("grounding")
    assert (result.indicator("unverifiable_share").numerator, result.verdict) == (blind, verdict)


def test_a_sample_does_not_speak_for_responses_that_came_after_it(load, tmp_path):
    traces = orders(100)
    store = load(traces)
    label_round(store, 80)
    store.import_files(orders(50, traces=traces, at=40 * DAY).export(tmp_path / "later"))
    table = store.audit("grounding").tables["accuracy"].filter(agent="Agent")
    assert table.select("period", "labels", "verdict").rows() == [
        ("window", 0, "inconclusive"),
        ("90 days", 80, "inconclusive"),
    ]
    assert accuracy(store, until="2026-11-02T01:40").verdict == "pass"


def test_without_messages_it_is_not_monitored_unless_asked_for(load, run):
    store = load(Traces().many(40), without=["messages"])
    whole = run("check", "--json", "--store", store.path)
    assert (whole.code, whole.json()["verdict"]) == (0, "inconclusive")
    assert not whole.json()["audits"]["grounding"]["monitored"]
    assert run("check", "grounding", "--store", store.path).code == 3
