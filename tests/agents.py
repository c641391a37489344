"""Agents that chat all day, written by hand and not by the simulator."""

import json
from random import Random

from tests.traces import DAY, LLM_503, Traces, step


def look_up(result, name="find_order", seconds=1):
    output = json.dumps({"actionName": name, "actionResponse": result})
    return step("ACTION_STEP", name, output=output, seconds=seconds)


def answer(session, number, topic="Orders", seconds=2.0, total=None, name="find_order"):
    session.turn(
        step(),
        look_up({"order": f"A{number}", "total": 20 + number % 900}, name, seconds - 1),
        topic=topic,
        wait=seconds,
        text=f"What does order A{number} cost?",
        reply=f"Order A{number} costs ${total or 20 + number % 900}.",
    )


def refuse(words="Sorry, I can't help with that.", topic=None):
    return lambda session, number, own: session.turn(
        topic=topic or own, text=f"Please see to my order A{number}", reply=words
    )


def loop(session, number, topic):
    for _ in range(3):
        session.turn(topic=topic, text=f"It is order A{number}", reply="What is the order number?")


def fail(session, number, topic):
    session.turn(step(error=LLM_503), topic=topic)


def chat(days, per_day=60, *, fault=None, when=(0, 0), rate=1, traces=None, seed=0, **details):
    """Between the days `when`, that share of conversations is written by `fault` instead.

    `version` can be a function of the day.
    """
    traces, random = traces or Traces(), Random(seed)
    version = details.pop("version", lambda day: "v1")
    for place in range(int(days * per_day)):
        day, topic = (place + random.random()) / per_day, ("Orders", "Returns")[place % 2]
        is_hit = when[0] <= day < when[1] and random.random() < rate
        if is_hit and fault is None:
            continue
        session = traces.session(day * DAY, version=version(day), **details)
        if is_hit:
            fault(session, 1000 + place, topic)
        else:
            answer(session, 1000 + place, topic, random.uniform(3, 5))
    return traces
