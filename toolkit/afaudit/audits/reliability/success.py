"""Conversation success and its verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from afaudit.audits.core import Figure
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability import measures
from afaudit.audits.reliability.activity import Traffic
from afaudit.settings.targets import Targets
from afaudit.stats.intervals import wilson_interval
from afaudit.words import count

UNKNOWN_AGENT = "(unknown)"

# For each agent that gets a verdict: its successes, failures, unseen and unconfirmed conversations.
type Counts = dict[str, Counter[str]]


def count_conversations(outcomes: pl.DataFrame, traffic: Traffic, scope: Scope) -> Counts:
    """An agent with only test or unengaged traffic gets no verdict, unless it was asked for."""
    asked_for = [scope.options.agent] if scope.options.agent else scope.settings.agents
    counts: Counts = defaultdict(Counter, {agent: Counter() for agent in asked_for})
    for row in outcomes.to_dicts():
        if row["doubtful"]:
            counts[row["agent"]]["unseen"] += row["doubtful"]
        if row["unconfirmed"]:
            counts[row["agent"]]["unconfirmed"] += row["unconfirmed"]
        if row["counts_as"] != "left out":
            counts[row["agent"]][row["counts_as"]] += row["conversations"]
        elif row["outcome"] in ("incomplete", "pending"):
            counts[row["agent"]]["unseen"] += row["conversations"]
    for hole in traffic.silences.filter("is_hole").to_dicts():
        inside = min(hole["ended_at"], scope.until) - max(hole["started_at"], scope.since)
        share = inside / (hole["ended_at"] - hole["started_at"])
        counts[hole["agent"]]["unseen"] += round(hole["expected_conversations"] * share)
    # Sessions with no agent and nothing to judge are strays, which count against the others.
    if len(counts) > 1 and set(counts.get(UNKNOWN_AGENT, ())) == {"unseen"}:
        del counts[UNKNOWN_AGENT]
    return dict(sorted(counts.items()))


def with_rates(table: pl.DataFrame) -> pl.DataFrame:
    """Add the success rate and its interval to a table of `successes` and `judged`."""
    bounds = [wilson_interval(*pair) for pair in table.select("successes", "judged").iter_rows()]
    return table.with_columns(
        success_rate=pl.col("successes") / pl.col("judged"),
        low=pl.Series([low for low, _ in bounds], dtype=pl.Float64),
        high=pl.Series([high for _, high in bounds], dtype=pl.Float64),
    )


def figures(counts: Counts, breakdown: pl.DataFrame, strays: int, scope: Scope) -> Iterator[Figure]:
    settings = scope.settings
    if not scope.options.agent:
        everyone = sum(counts.values(), Counter())
        if UNKNOWN_AGENT not in counts:
            everyone["unseen"] += strays
        whole = _success(None, everyone, settings.reliability)
        targets = {settings.targets(agent).success_target for agent in counts}
        is_shared = targets <= {settings.reliability.success_target}
        yield whole if is_shared else replace(whole, target=None, is_judged=False, note=None)
    for agent, own in counts.items():
        # A conversation of no known agent that did not succeed could be this one's.
        unseen = own["unseen"] + (0 if agent == UNKNOWN_AGENT else strays)
        yield _success(agent, own | Counter(unseen=unseen), settings.targets(agent))
        topics = settings.agents[agent].topics if agent in settings.agents else {}
        for topic, written in topics.items():
            if "success_target" in written.model_fields_set:
                rows = breakdown.filter(agent=agent, dimension="topic", value=topic)
                successes, judged = int(rows["successes"].sum()), int(rows["judged"].sum())
                tally = Counter(success=successes, failure=judged - successes, unseen=unseen)
                tally["unconfirmed"] = min(own["unconfirmed"], successes)
                figure = _success(agent, tally, settings.targets(agent, topic))
                yield replace(figure, measure=measures.TOPIC_SUCCESS, topic=topic)


def unhelped(table: pl.DataFrame, scope: Scope) -> Iterator[Figure]:
    """The share of successes that were refused, went round in circles, or were rated bad."""
    agents = [] if scope.options.agent else [(None, table)]
    for agent, rows in agents + [(name, table.filter(agent=name)) for name in table["agent"]]:
        found, successes, unread = (
            int(rows[name].sum()) for name in ("unhelped", "successes", "without_text")
        )
        figure = measures.UNHELPED_SUCCESSES.rate(found, successes, agent=agent)
        if unread > MOST_UNSEEN * successes:
            figure = replace(figure, note=f"at least: {unread:,} lack their messages' text")
        yield figure


def _success(agent: str | None, tally: Counter[str], targets: Targets) -> Figure:
    successes, judged = tally["success"], tally["success"] + tally["failure"]
    target = targets.success_target
    success = measures.CONVERSATION_SUCCESS.rate(
        successes,
        judged,
        target,
        least=targets.min_conversations,
        agent=agent,
    )
    if not judged:
        return replace(success, numerator=0, denominator=0, note="no conversation could be judged")
    doubt = f"{count(tally['unseen'], 'conversation')} missing or pending could undo a pass"
    success = success.doubted(doubt, successes / (judged + tally["unseen"]) < target)
    # Only Omni-Channel's records can show that a transfer reached nobody.
    rests_on_transfers = (successes - tally["unconfirmed"]) / (judged + tally["unseen"]) < target
    return success.reading("agent_work") if tally["unconfirmed"] and rests_on_transfers else success
