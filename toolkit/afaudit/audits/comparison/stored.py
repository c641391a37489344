"""Compares two versions that are in the store."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from afaudit.audits import behaviour, reliability
from afaudit.audits.behaviour.examination import blind_spot
from afaudit.audits.behaviour.loading import histories
from afaudit.audits.comparison import decision, suites
from afaudit.audits.comparison.result import MEASURES, Outcome
from afaudit.audits.core import Inquiry
from afaudit.audits.reliability.measures import CONVERSATION_SUCCESS
from afaudit.database import query
from afaudit.errors import BadSetting, NotFound, suggest


def versions(inquiry: Inquiry) -> pl.DataFrame:
    return inquiry.database.frame(query("compare/versions"), **inquiry.bound())


def choose(inquiry: Inquiry, agent: str, old: str | None, new: str | None) -> Outcome:
    """By default the newest version and the one that it replaced. With no traffic, tests decide."""
    known = versions(inquiry).filter(agent=agent)
    live = known.filter(pl.col("conversations") > 0)["version"].to_list()
    names = known["version"].to_list()
    if old is None or new is None:
        if len(names) < 2:
            raise NotFound(
                f"The store has {f'only {names[0]}' if names else 'no version'} of {agent}, and it "
                "takes two. Load the traces of another, or name two files of test results."
            )
        releases = known.drop_nulls("previous")["previous", "version"].rows()
        old, new = releases[-1] if releases else names[-2:]
    for name in (old, new):
        if name not in names:
            raise NotFound(
                f"{name!r} is no version of {agent}, and no file. {suggest(name, names)}"
            )
    if old == new:
        raise BadSetting(f"Both versions are {old}. Name two that differ.")
    if old in live and new in live:
        return compare(inquiry, agent, old, new)
    tests = inquiry.database.frame("from test_results where agent = $agent", agent=agent)
    return suites.decide((agent, old, new), tests.filter(version=old), tests.filter(version=new))


def compare(inquiry: Inquiry, agent: str, old: str, new: str) -> Outcome:
    """From all that the store has of the two, whatever the window."""
    history = histories(inquiry.of(behaviour.AUDIT)).get(agent)
    if history is None or not {old, new} <= {*history.conversations["version"].unique()}:
        reason = f"It takes conversations of both {old} and {new} that can be judged."
        return Outcome(agent, old, new, "wait", reason, MEASURES.to_frame())
    activity = inquiry.of(reliability.AUDIT).frame("activity").filter(pl.col("agent") != agent)
    both = decision.sides(history, old, new)
    times = pl.concat(side["started_at"] for side in both).sort()
    unseen = inquiry.database.row(
        query("compare/unseen"),
        agent=agent,
        old=old,
        new=new,
        since=times[0],
        until=times[-1] + decision.REACH,
    )
    margin = inquiry.scope.settings.targets(agent).release_margin
    doubt = blind_spot(both[1]) or blind_spot(both[0])
    outcome = decision.decide(
        decision.Question(
            agent, old, new, history, activity, margin, inquiry.scope.zone, unseen["share"], doubt
        )
    )
    return _with_coverage(inquiry, outcome, both[1]) if outcome.decision == "keep" else outcome


def _with_coverage(inquiry: Inquiry, outcome: Outcome, new: pl.DataFrame) -> Outcome:
    """Like any pass, `keep` needs the sources that success is read from."""
    window = new["started_at"][0], new["started_at"][-1] + timedelta(seconds=1)
    # A quiet day between conversations hides none of them, but a source that was not synced may.
    for gap in inquiry.gaps(CONVERSATION_SUCCESS.of(None, window=window)):
        if gap.reason and gap.kind != "empty":
            return replace(outcome, decision="wait", reason=f"No harm is shown, but {gap.reason}.")
    return outcome
