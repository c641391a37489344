"""Conversations about an order, whose replies are right or wrong on purpose."""

import json

from afaudit.review.labels import Label
from tests.traces import Traces, step

RIGHT, WRONG = "The total is $120.50.", "The total is $731.25."
LOOKUP = step("ACTION_STEP", "find_order", output=json.dumps({"actionResponse": {"total": 120.5}}))


def orders(right, wrong=0, *, traces=None, at=0, agent="Agent", lookup=LOOKUP, text="How much?"):
    traces = traces or Traces()
    for number, reply in enumerate([RIGHT] * right + [WRONG] * wrong):
        traces.session(at + number * 60, agent=agent).turn(lookup, reply=reply, text=text)
    return traces


def truthful(store, reviewer="first"):
    """Labels for all that the newest draw still needs from this reviewer."""
    return [
        Label(
            item.response_id, reviewer, "grounded" if item.case.response == RIGHT else "ungrounded"
        )
        for item in store.grounding.to_review(reviewer)
    ]


def label_round(store, size, **options):
    store.grounding.sample(size=size, **options)
    return store.grounding.label(truthful(store))


def accuracy(store, agent=None, **options):
    return store.audit("grounding", **options).indicator("grounding_accuracy", agent)
