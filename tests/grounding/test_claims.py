from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afaudit.grounding.claims import sentences, split_claims

PIECES = ["Dr.", "e.g.", " ", "\n", "- ", "1. ", "$3.50", "Thanks", "it", ".", "?", "。", "**", "é"]
TEXTS = st.text(max_size=200) | st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def claims(text):
    return [text[start:end] for start, end in split_claims(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It shipped. It costs $3.50.", ["It shipped.", "It costs $3.50."]),
        ("Dr. Lee is in on Jan. 5 at 9 a.m. sharp.", ["Dr. Lee is in on Jan. 5 at 9 a.m. sharp."]),
        ("1. Open the app\n2. Tap Orders\n- Done", ["Open the app", "Tap Orders", "Done"]),
        ("Hi Ana! It shipped. Anything else?", ["It shipped."]),
        ("Die Ware kommt am 4. März an.", ["Die Ware kommt am 4. März an."]),
        ("発送しました。明日届きます。", ["発送しました。", "明日届きます。"]),
        (" \n --- \n", []),
    ],
)
def test_sentences_and_list_items_are_claims(text, expected):
    assert claims(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Hello, how can I help you today?",
        "Thanks for waiting, Maria.",
        "I'm sorry to hear that. Let me check.",
        "Could you give me your order number?",
        "Please provide your email address.",
        "You're welcome! Have a great day.",
        "Unfortunately, I don't have any information about version 6.16.",
        "I can help you with that.",
        "Feel free to ask, and I'll be happy to assist you further.",
        "If you remember your zip code, please let me know.",
        "To proceed with the return, I need to look up the order.",
        "I understand the importance of having travel insurance.",
        "Please provide the new address, including the city, state and zip code.",
        "Also, let me check your orders so we can proceed with the return.",
        "¡Hola! ¿En qué puedo ayudarle?",
    ],
)
def test_courtesies_and_questions_claim_nothing(text):
    assert claims(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Thanks for waiting, your order has shipped.",
        "Would you like the $20 refund?",
        "Sorry, the warranty does not cover that.",
        "To proceed with the return, you must pay for postage.",
        "If you can provide a receipt, we refund you in cash.",
        "I understand how frustrating it is that the parcel was lost.",
        "Please provide proof, such as a receipt, because returns need one.",
        "Did you know that returns are free?",
        "I don't have the details, but it will arrive soon.",
        "I have no information on why it has been cancelled.",
    ],
)
def test_a_courtesy_does_not_hide_a_claim(text):
    assert claims(text) == [text]


@settings(max_examples=200)
@given(TEXTS)
def test_spans_are_in_order_trimmed_and_lose_no_letter(text):
    spans = list(sentences(text))
    pieces = [text[start:end] for start, end in spans]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert list(filter(str.isalpha, "".join(pieces))) == list(filter(str.isalpha, text))
    assert set(split_claims(text)) <= set(spans)
