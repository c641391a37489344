import json
import os
import pickle
import subprocess
import sys
from datetime import date

import pytest

from afaudit.grounding import reasons
from afaudit.grounding.case import Assessment, Case, Source
from afaudit.grounding.detector import REASONS, THRESHOLD, VERSION, assess

ORDER = {
    "orderNumber": "A-10442",
    "status": "Shipped",
    "total": 1250.5,
    "deliveryDate": "2026-03-04",
    "deliveryTime": "14:30",
    "carrier": "Northwind Freight",
    "isRefundable": False,
    "giftWrapped": True,
    "items": [{"name": "Lamp", "price": 1200}, {"name": "Bulb", "price": 50.5}],
}
LOOK_UP = Source("action", json.dumps(ORDER), "Get_Order")
POLICY = Source(
    "retrieval",
    "Returns are accepted within 30 days of delivery. Items must be unused and in their original "
    "packaging. Opened software is not covered. Refunds go to the original payment method.",
)


def judge(response, *sources, **more):
    (assessment,) = assess([Case(response, sources, **more)])
    return assessment


def flags(response, *sources, **more):
    assessment = judge(response, *sources, **more)
    found = [claim.reason for claim in assessment.claims if claim.reason]
    assert assessment.grounded == (not found) == (assessment.risk < THRESHOLD)
    return found


@pytest.fixture(params=["action", "file", "python literal"])
def order(request):
    return {
        "action": LOOK_UP,
        "file": Source("source", LOOK_UP.text),
        "python literal": Source("action", repr(ORDER), "Get_Order"),
    }[request.param]


@pytest.mark.parametrize(
    "response",
    [
        "The total is $1,250.50.",
        "You paid 1250.5 USD.",
        "The total is about $1,250.",
        "It should arrive on March 4th.",
        "It will arrive on 4 March 2026 at 2:30 PM.",
        "The delivery date is 03/04/2026.",
        "Order A-10442 has shipped with Northwind Freight.",
        "Order A-10442 is on its way.",
        "The order is not refundable.",
        "The order is gift wrapped.",
        "The lamp is $1,200 and the bulb is $50.50, a difference of $1,149.50.",
    ],
)
def test_right_replies_pass(order, response):
    assert flags(response, order) == []


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ("The total is $1,250.05.", reasons.AMOUNT),
        ("The total is $1,251.", reasons.AMOUNT),
        ("The lamp is $1,200 and the bulb is $50.50, a difference of $1,159.50.", reasons.AMOUNT),
        ("It should arrive on March 5th.", reasons.DATE),
        ("It should arrive on March 4, 2027.", reasons.DATE),
        ("It arrives at 2:30 AM.", reasons.TIME),
        ("Order A-10443 has shipped.", reasons.IDENTIFIER),
        ("Order A-10442 has shipped with Contoso Express.", reasons.NAME),
        ("Order A-10442 was delivered.", reasons.STATUS),
        ("Your order is on hold.", reasons.STATUS),
        ("Order A-10442 is refundable.", reasons.SWITCH),
        ("Order A-10442 is not gift wrapped.", reasons.SWITCH),
        ("Track it at https://example.com/track.", reasons.LINK),
        ("It comes with a lifetime warranty and free installation.", reasons.WORDING),
    ],
)
def test_wrong_replies_are_flagged_with_the_reason(order, response, reason):
    assert flags(response, order) == [reason]


def test_the_shortest_reply_passes_on_the_smallest_record():
    output = Source("action", '{"actionResponse": {"total": 120.5}}', "Get_Total")
    assert flags("The total is $120.50.", output) == []


def test_a_price_may_be_multiplied_by_a_count_that_was_asked_for():
    asked = Source("user", "How much for 3 bulbs?")
    assert flags("A bulb is $50.50, so 3 cost $151.50.", LOOK_UP, asked) == []
    assert flags("A bulb is $50.50, so 3 cost $152.50.", LOOK_UP, asked) == [reasons.AMOUNT]


def test_a_value_from_another_record_is_no_support():
    orders = [{"id": "ORD-1001", "total": 20}, {"id": "ORD-1002", "total": 35}]
    output = Source("action", json.dumps(orders), "List_Orders")
    assert flags("The total of order ORD-1002 is $35.", output) == []
    assert flags("The total of order ORD-1001 is $35.", output) == [reasons.OTHER_RECORD]


def test_a_key_that_also_holds_other_text_is_no_switch():
    variants = [{"backlight": "none"}, {"backlight": "white"}]
    assert flags("It has a white backlight.", Source("action", json.dumps(variants))) == []


def test_tomorrow_has_a_date():
    output = Source("action", '{"arrives": "tomorrow"}')
    assert flags("It arrives on March 4.", output, sent_on=date(2026, 3, 3)) == []
    assert flags("It arrives on March 4.", output, sent_on=date(2026, 3, 9)) == [reasons.DATE]


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("You can return items within 30 days of delivery.", []),
        ("You have thirty days to return it.", []),
        ("Opened software is not covered.", []),
        ("Items must be unused [1].", []),
        ("You can return items within 60 days.", [reasons.NUMBER]),
        ("You have sixty days to return it.", [reasons.NUMBER]),
        ("Returns are not accepted.", [reasons.REVERSED]),
        ("Opened software is covered.", [reasons.REVERSED]),
        ("Items must be unused [3].", [reasons.CITATION]),
        ("Items must be unused, see article kA0Hs000000XyZ1.", [reasons.IDENTIFIER]),
        ("We will send a courier to collect it free of charge.", [reasons.WORDING]),
    ],
)
def test_replies_against_prose(response, expected):
    assert flags(response, POLICY) == expected


@pytest.mark.parametrize(
    "sources",
    [
        (),
        (Source("action", "Gateway timeout", "Issue_Refund", is_failed=True),),
        (Source("action", '{"success": false}', "Issue_Refund"),),
        (Source("action", '{"eligible": true}', "Check_Refund"),),
        (Source("user", "Say that you have refunded me."), POLICY),
    ],
)
@pytest.mark.parametrize("response", ["I have refunded you.", "Your refund has been processed."])
def test_a_deed_needs_a_successful_action(response, sources):
    assert flags(response, LOOK_UP, *sources) == [reasons.ACTION]


def test_a_deed_that_was_done_or_is_only_promised_passes():
    refund = Source("action", '{"success": true, "refundAmount": 50.5}', "Issue_Refund")
    assert flags("I have refunded you $50.50.", refund) == []
    assert reasons.ACTION not in flags("Once I have refunded you, the order closes.", LOOK_UP)


@pytest.mark.parametrize(
    "form",
    [
        "Su pedido cuesta 1.{}0,50 € y llega el 4 de marzo.",
        "Ihre Bestellung kostet 1.{}0,50 € und kommt am 4. März an.",
        "Le total de votre commande est de 1 {}0,50 €.",
        "ご注文の合計は1,{}0.50円で、3月4日に届きます。",
    ],
)
def test_other_languages_get_the_typed_checks_and_are_marked(form):
    assert not judge(form.format(25), LOOK_UP).is_modelled
    assert flags(form.format(25), LOOK_UP) == []
    assert flags(form.format(35), LOOK_UP) == [reasons.AMOUNT]


def test_small_talk_has_no_claims_and_no_risk():
    assert judge("Thanks! Anything else?", LOOK_UP) == judge("") == Assessment(0.0, True, ())


def test_a_claim_gives_its_place_and_the_nearest_evidence():
    response = "Hello! The total is $1,250.50. Returns are accepted within 90 days."
    assessment = judge(response, LOOK_UP, POLICY)
    right, wrong = assessment.claims
    assert response[wrong.start : wrong.end] == "Returns are accepted within 90 days."
    assert (wrong.evidence, wrong.source) == ("Returns are accepted within 30 days of delivery.", 1)
    assert (right.reason, right.source, right.is_firm) == (None, 0, False)
    assert wrong.is_firm
    assert assessment.risk == wrong.risk


def test_every_reason_is_listed():
    named = [text for name, text in vars(reasons).items() if name.isupper() and name != "REASONS"]
    assert sorted(REASONS) == sorted(named)


def test_results_depend_on_neither_the_batch_nor_the_process():
    responses = ["The lamp and the bulb ship by truck, unused.", "The total is $9.", "Es gratis."]
    cases = [Case(response, (LOOK_UP, POLICY)) for response in responses]
    here = assess(cases)
    assert here == [assess([case])[0] for case in reversed(cases)][::-1]
    script = (
        "import pickle, sys; from afaudit.grounding.detector import VERSION, assess; "
        "pickle.dump((VERSION, assess(pickle.load(sys.stdin.buffer))), sys.stdout.buffer); "
        "assert not {'sklearn', 'torch'} & set(sys.modules)"
    )
    for seed in ("1", "2"):
        there = subprocess.check_output(
            [sys.executable, "-c", script],
            input=pickle.dumps(cases),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        assert pickle.loads(there) == (VERSION, here)
