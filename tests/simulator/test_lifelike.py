import json
import re
from collections import defaultdict
from dataclasses import replace
from random import Random
from statistics import stdev

import numpy as np
import polars as pl
import pytest

from afaudit.grounding.case import Case, Source
from afaudit.grounding.detector import assess
from afaudit.simulator import Agent, Scenario, lifelike, simulate
from afaudit.simulator.phrases import PHRASES
from tests.simulator import frames

AGENT = Agent("Agent", 250, topics=("Orders", "Returns", "Delivery"), ungrounded_rate=0)
SCENARIO = Scenario(
    days=28,
    agents=(AGENT,),
    background_failure_rate=0,
    stuck_user_rate=0,
    prompt_characters=50,
    has_every_source=False,
    is_lifelike=True,
)
HOLIDAY, CAMPAIGN = 9, range(17, 24)
DAY = ((pl.col("at") - SCENARIO.start) // 86400).cast(int).alias("day")
HOUR = (pl.col("at") % 86400 // 3600).cast(int).alias("hour")


def said(kind, languages=PHRASES):
    return pl.col("reply").is_in(
        [text for key in languages for text in getattr(PHRASES[key], kind)]
    )


@pytest.fixture(scope="module")
def org():
    return simulate(SCENARIO)


@pytest.fixture(scope="module")
def sessions(org):
    return frames.sessions(org).rename({"started_at": "at"}).with_columns(DAY, HOUR)


@pytest.fixture(scope="module")
def turns(org):
    return frames.turns(org).with_columns(DAY, HOUR)


def test_traffic_follows_the_calendar(sessions):
    assert (lifelike.holiday(SCENARIO), lifelike.campaign(SCENARIO)) == (HOLIDAY, CAMPAIGN)
    counts = defaultdict(list)
    for day, count in sessions["day"].value_counts().rows():
        counts[day % 7 >= 5, day in CAMPAIGN, day == HOLIDAY].append(count)
    means = {kind: np.mean(values) / AGENT.conversations_per_day for kind, values in counts.items()}
    # The holiday is one day, so chance and its own day factor move it most.
    assert 0.125 < means.pop((False, False, True)) < 0.5
    assert means == pytest.approx(
        {
            (False, False, False): 1,
            (True, False, False): 0.4,
            (False, True, False): 3,
            (True, True, False): 1.2,
        },
        rel=0.35,
    )
    hours = dict(sessions["hour"].value_counts().rows())
    assert hours[10] > 1.5 * hours[19] > 6 * hours[3]


def test_a_short_scenario_has_no_holiday_or_campaign():
    short = replace(SCENARIO, days=20)
    assert (lifelike.holiday(short), list(lifelike.campaign(short))) == (None, [])


def test_the_holiday_is_never_on_a_weekend():
    assert lifelike.holiday(replace(SCENARIO, days=36)) == 14


def test_the_campaign_changes_the_topics(turns):
    during, outside = (
        dict(turns.filter(when)["topic"].value_counts(normalize=True).rows())
        for when in (DAY.is_in(CAMPAIGN), ~DAY.is_in([*CAMPAIGN, CAMPAIGN.stop]))
    )
    assert outside["Delivery"] < 0.2 < 0.45 < during["Delivery"]
    assert during[lifelike.CAMPAIGN_TOPIC] > 0.1
    assert lifelike.CAMPAIGN_TOPIC not in outside


def test_days_vary_more_than_chance():
    # Rates are too noisy to measure by day in a small org, so this reads what it is told to do.
    scenario = replace(SCENARIO, days=300)
    agent = replace(AGENT, conversations_per_day=150, topics=("Orders",))
    days = defaultdict(list)
    for at, _, circumstances in lifelike.arrivals(Random(0), scenario, agent):
        day, hour = divmod(int(at - scenario.start) // 3600, 24)
        if day % 7 < 5 and day not in (lifelike.holiday(scenario), *lifelike.campaign(scenario)):
            days[day].append((hour, circumstances))
    assert stdev(np.log([len(day) for day in days.values()])) == pytest.approx(0.215, abs=0.03)
    at_ten = [one for day in days.values() if (one := dict(day).get(10))]
    assert stdev(np.log([one.slowness for one in at_ten])) == pytest.approx(0.08, abs=0.015)
    rates = np.log([list(one.rates.values()) for one in at_ten])
    assert rates.std(axis=0) == pytest.approx(0.2, abs=0.03)
    assert np.corrcoef(rates.T) == pytest.approx(np.eye(5), abs=0.2)


def test_a_healthy_agent_has_lapses(turns):
    asked = turns.filter(pl.col("topic") != "__human__")
    refused, skipped, empty = asked.select(
        refused=said("refusals").mean(),
        skipped=said("generalities").mean(),
        empty=pl.col("result").str.contains(r"\[\]").fill_null(False).mean(),
    ).row(0)
    assert 0.015 < refused < 0.05
    assert 0.02 < skipped < 0.05
    assert 0.01 < empty < 0.04
    conversations = turns["session_id"].n_unique()
    assert (
        0.01 < turns.filter(said("clarifications"))["session_id"].n_unique() / conversations < 0.03
    )
    assert 0.05 < len(turns.filter(topic="__human__")) / conversations < 0.15


def test_topics_differ(turns):
    conversations = turns.group_by("session_id").agg(
        pl.first("topic", "wait"), asks=(pl.col("topic") == "__human__").any()
    )
    topics = (
        conversations.filter(pl.col("topic").is_in([*AGENT.topics, lifelike.CAMPAIGN_TOPIC]))
        .group_by("topic")
        .agg(pl.median("wait"), pl.mean("asks"))
    )
    assert 1.15 < topics["wait"].max() / topics["wait"].min() < 2
    assert topics["asks"].max() / topics["asks"].min() > 1.3


def test_busy_hours_and_a_few_outliers_are_slower(turns):
    answers = turns.drop_nulls("acting").filter(topic="Orders")
    busy = pl.col("hour").is_between(9, 15)
    slower = answers.filter(busy)["wait"].median() / answers.filter(~busy)["wait"].median()
    assert 1.02 < slower < 1.15
    assert 0.003 < (answers["wait"] > 4 * answers["wait"].median()).mean() < 0.02
    assert turns["wait"].max() < 60


def test_there_are_two_channels_and_five_languages(org, sessions, turns):
    assert sessions["channel"].n_unique() == 2
    messages = set(frames.table(org.tables, "messages")["content"])
    for language, phrases in PHRASES.items():
        assert {*phrases.greetings, *phrases.refusals, *phrases.clarifications} <= messages
        # A refusal is in the language of its question.
        questions = turns.filter(said("refusals", [language]))["question"]
        assert set(questions.str.replace(r"[A-Z]\d{7}", "{reference}")) <= set(phrases.questions)
    assert len(PHRASES) == 5


def test_only_a_loop_repeats_itself(turns):
    wordings = (
        turns.filter(~said("clarifications").any().over("session_id"))
        .with_columns(pl.col("question").str.replace(r"[A-Z]\d{7}", ""))
        .group_by("session_id")
        .agg(pl.len(), pl.n_unique("question", "reply"))
    )
    assert wordings.filter(pl.min_horizontal("question", "reply") < pl.col("len")).is_empty()


def test_answers_are_grounded_in_every_wording(turns):
    answers = turns.filter("is_grounded").head(400)
    cases = []
    for question, reply, result in answers.select("question", "reply", "result").rows():
        record = json.loads(result)["actionResponse"]
        assert record["reference"] in reply
        assert re.findall(r"\$[\d,]+\.\d\d", reply) == [f"${record['amount']:,.2f}"]
        cases.append(Case(reply, (Source("action", result, "Look_Up"),), question))
    verdicts = zip(cases, assess(cases), strict=True)
    assert [case.response for case, verdict in verdicts if not verdict.grounded] == []
