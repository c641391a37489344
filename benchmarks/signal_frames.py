"""One simulated agent's history, as the frames that the store would give.

It skips the rows and the load, so four months of 3,000 conversations a day take under a second.
Like the simulator's lifelike org, it has weekends, a holiday, a campaign and days that vary.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl

from afaudit.audits.behaviour.history import History
from afaudit.audits.reliability.incidents import find_spans

START = datetime(2026, 6, 1, tzinfo=UTC).timestamp()
DAY = 86400
HOURS = np.array([0.2] * 6 + [0.6, 1.2] + [2] * 9 + [1.4, 1.2, 1, 0.8, 0.6, 0.4, 0.3])
TOPICS = ("Orders", "Returns", "Delivery", "Warranty", "Sale")
USUAL_MIX, CAMPAIGN_MIX = (0.5, 0.3, 0.15, 0.05, 0), (0.15, 0.1, 0.05, 0.45, 0.25)
# Shares of conversations. Each topic's is between 0.6 and 1.6 times this.
RATES = {
    "is_refused": 0.03,
    "is_repeating": 0.02,
    "is_missing": 0.03,
    "is_empty": 0.025,
    "is_handed_off": 0.1,
    "is_ungrounded": 0.04,
    "has_failed_turn": 0.03,
}
DAY_SPREAD, WAIT_DAY_SPREAD = 0.2, 0.08


@dataclass
class Org:
    """Arrays with an entry for each conversation, which a benchmark changes to plant a fault."""

    random: np.random.Generator
    at: np.ndarray
    topic: np.ndarray
    turns: np.ndarray
    log_wait: np.ndarray
    chances: dict[str, np.ndarray]
    flags: dict[str, np.ndarray]
    # The sessions that are expected before each hour.
    due: np.ndarray

    def when_due(self, start, sessions):
        """The time by which so many more sessions are expected."""
        hours = START + np.arange(len(self.due)) * 3600
        return np.interp(np.interp(start, hours, self.due) + sessions, self.due, hours)

    def raise_rate(self, column, is_hit, extra):
        """Flags `extra` more of the conversations that are hit, and returns which."""
        chance = extra / (1 - self.chances[column])
        return is_hit & ~self.flags[column] & (self.random.random(len(self.at)) < chance)

    def frame(self, released_at=np.inf):
        size = len(self.at)
        moments = pl.Series((self.at * 1e6).astype(np.int64)).cast(pl.Datetime("us", "UTC"))
        # Half of the refusals are off topic from the start, and so have no topic.
        is_lost = self.flags["is_refused"] & (np.arange(size) % 2 == 0)
        failed, nothing = pl.col("has_failed_turn"), pl.lit(None, pl.String)
        return pl.DataFrame(
            {
                "conversation": np.arange(size),
                "started_at": moments,
                "ended_at": moments,
                "version": pl.Series(["v1", "v2"]).gather((self.at >= released_at).astype(int)),
                "topic": pl.Series([*TOPICS, None]).gather(np.where(is_lost, 5, self.topic)),
                "channel": pl.Series(["Web", "App"]).gather((np.arange(size) % 3 == 0).astype(int)),
                "timed_turns": self.turns,
                "log_wait": self.log_wait,
                **self.flags,
            }
        ).with_columns(
            is_success=~failed,
            failure=pl.when(failed).then(pl.lit("HTTP 503")),
            action_share=1.0,
            action=pl.lit("Look_Up"),
            **dict.fromkeys(("language", "failed_topic", "failed_step"), nothing),
            **dict.fromkeys(("opening_print", "bare_reply_print"), pl.lit(None, pl.Int64)),
        )


def history(frame):
    """With the incidents that the reliability audit finds in it."""
    turns = frame.select(
        "conversation", agent=pl.lit("Agent"), asked_at="started_at", is_failed="has_failed_turn"
    )
    actions = frame.drop_nulls("topic")
    return History(
        frame.drop("action", "is_missing", "is_empty"),
        actions.select("conversation", "topic", "action", "is_missing"),
        actions.select("conversation", "topic", "action", "is_empty"),
        find_spans(turns.with_columns(place="conversation")),
    )


def healthy(seed, per_day, days):
    random = np.random.default_rng([seed, per_day, days])
    day = np.arange(days)
    campaign = random.integers(7, days - 7)
    is_campaign = (day >= campaign) & (day < campaign + 7)
    level = np.where(day % 7 > 4, 0.4, 1) * np.where(is_campaign, 3, 1)
    level[random.choice(day[(day % 7 < 5) & ~is_campaign])] = 0.25
    level *= random.lognormal(0, DAY_SPREAD, days)
    hourly = np.outer(level, HOURS / HOURS.sum()).ravel() * per_day
    hour = np.repeat(np.arange(days * 24), random.poisson(hourly))
    at, day, size = START + np.sort(hour + random.random(len(hour))) * 3600, hour // 24, len(hour)
    topic = np.where(
        is_campaign[day],
        random.choice(5, size, p=CAMPAIGN_MIX),
        random.choice(5, size, p=USUAL_MIX),
    )
    chances = {
        column: rate
        * np.exp(random.uniform(-0.5, 0.5, 5))[topic]
        * random.lognormal(0, DAY_SPREAD, days)[day]
        for column, rate in RATES.items()
    }
    turns = random.choice([1, 1, 2, 2, 3, 4], size)
    log_wait = (
        np.log(4 * random.uniform(0.8, 1.5, 5))[topic]
        + random.normal(0, WAIT_DAY_SPREAD, days)[day]
        + 0.05 * HOURS[hour % 24]
        + random.normal(0, 0.15, size)
        + random.normal(0, 0.4, size) / np.sqrt(turns)
        + (random.random(size) < 0.02 * turns) * 1.5 / turns
    )
    flags = {column: random.random(size) < chance for column, chance in chances.items()}
    return Org(random, at, topic, turns, log_wait, chances, flags, np.append(0, hourly.cumsum()))
