"""The traffic of a healthy org in which no two days, hours or topics are alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from afaudit.simulator.scenario import Agent, Scenario

HOUR_WEIGHTS = (2, 1, 1, 1, 1, 2, 4, 8, 13, 18, 20, 19, 16, 17, 19, 18, 15, 12, 10, 8, 7, 5, 4, 3)
WEEKEND_TRAFFIC, HOLIDAY_TRAFFIC, CAMPAIGN_TRAFFIC = 0.4, 0.25, 3
# A shorter scenario has no room for the holiday and the campaign.
FEWEST_EVENTFUL_DAYS = 21
CAMPAIGN_TOPIC = "Special_Offer"
# Each topic's usual rates lie in these ranges. Handoffs and loops are shares of conversations,
# and the others are shares of turns.
RATES = {
    "refusal": (0.015, 0.05),
    "handoff": (0.05, 0.15),
    "loop": (0.01, 0.03),
    "skipped_action": (0.02, 0.05),
    "empty_result": (0.01, 0.04),
}
SLOWNESS = (0.8, 1.5)
# The standard deviations of the logarithms of a day's factors.
TRAFFIC_SPREAD, RATE_SPREAD, SLOWNESS_SPREAD = 0.2, 0.2, 0.08
# The busiest hour is this much slower than an idle one.
BUSY_SLOWNESS = 0.15
LANGUAGES = {"en": 60, "de": 12, "fr": 10, "es": 10, "ja": 8}
SECOND_CHANNEL_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Circumstances:
    """What is normal for one conversation, given its topic, day and hour."""

    rates: dict[str, float]
    slowness: float
    language: str
    is_on_second_channel: bool


def holiday(scenario: Scenario) -> int | None:
    """Return the public holiday, as a number of days from the start."""
    if scenario.days < FEWEST_EVENTFUL_DAYS:
        return None
    later = range(scenario.days // 3, scenario.days)
    return next(day for day in later if not _is_weekend(scenario, day))


def campaign(scenario: Scenario) -> range:
    """Return the campaign's days, as numbers of days from the start."""
    first = round(scenario.days * 0.6)
    return range(first, first + 7) if scenario.days >= FEWEST_EVENTFUL_DAYS else range(0)


def arrivals(
    random: Random, scenario: Scenario, agent: Agent
) -> Iterator[tuple[float, str, Circumstances]]:
    """Yield each conversation's time and topic. An ordinary weekday has the agent's daily count."""
    topics = (*agent.topics, CAMPAIGN_TOPIC)
    rates = {name: _spread(random, topics, *RATES[name]) for name in RATES}
    slowness = _spread(random, topics, *SLOWNESS)
    for day in range(scenario.days):
        expected = agent.conversations_per_day * _traffic(scenario, day)
        expected *= random.lognormvariate(0, TRAFFIC_SPREAD)
        factors = {name: random.lognormvariate(0, RATE_SPREAD) for name in RATES}
        day_slowness = random.lognormvariate(0, SLOWNESS_SPREAD)
        weights = _topic_weights(len(agent.topics), is_campaign=day in campaign(scenario))
        for hour in _poisson_hours(random, expected):
            topic = random.choices(topics, weights)[0]
            load = 1 + BUSY_SLOWNESS * HOUR_WEIGHTS[int(hour)] / max(HOUR_WEIGHTS)
            circumstances = Circumstances(
                rates={name: rates[name][topic] * factors[name] for name in RATES},
                slowness=slowness[topic] * day_slowness * load,
                language=random.choices(list(LANGUAGES), list(LANGUAGES.values()))[0],
                is_on_second_channel=random.random() < SECOND_CHANNEL_SHARE,
            )
            yield scenario.start + (day * 24 + hour) * 3600, topic, circumstances


def times(random: Random, scenario: Scenario) -> Iterator[float]:
    """Yield endless random times that follow the calendar and the daily curve."""
    days = range(scenario.days)
    weights = [_traffic(scenario, day) for day in days]
    while True:
        hour = random.choices(range(24), HOUR_WEIGHTS)[0] + random.random()
        yield scenario.start + (random.choices(days, weights)[0] * 24 + hour) * 3600


def _spread(random: Random, topics: tuple[str, ...], low: float, high: float) -> dict[str, float]:
    """Give each topic a value from its own slice of the range, so that they seldom agree."""
    width = (high - low) / len(topics)
    shuffled = random.sample(topics, len(topics))
    return {topic: low + (rank + random.random()) * width for rank, topic in enumerate(shuffled)}


def _is_weekend(scenario: Scenario, day: int) -> bool:
    return (scenario.started_at + timedelta(days=day)).weekday() >= 5


def _traffic(scenario: Scenario, day: int) -> float:
    if day == holiday(scenario):
        return HOLIDAY_TRAFFIC
    usual = WEEKEND_TRAFFIC if _is_weekend(scenario, day) else 1
    return usual * (CAMPAIGN_TRAFFIC if day in campaign(scenario) else 1)


def _topic_weights(count: int, *, is_campaign: bool) -> list[float]:
    """Weigh the agent's topics, each rarer than the one before, and then the campaign's own."""
    weights = [1 / rank for rank in range(1, count + 1)]
    if not is_campaign:
        return [*weights, 0]
    # The usual traffic goes on. The two thirds on top of it go mostly to the rarest topic.
    usual = sum(weights)
    weights[-1] += 1.5 * usual
    return [*weights, 0.5 * usual]


def _poisson_hours(random: Random, expected: float) -> Iterator[float]:
    if not expected:
        return
    for hour, weight in enumerate(HOUR_WEIGHTS):
        per_hour = expected * weight / sum(HOUR_WEIGHTS)
        passed = 0.0
        while (passed := passed + random.expovariate(per_hour)) < 1:
            yield hour + passed
