"""Which incidents and shifts count against a version. One is left out only on evidence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from afaudit.audits.behaviour.detection import detect
from afaudit.audits.behaviour.history import History
from afaudit.audits.behaviour.settings import Behaviour
from afaudit.audits.behaviour.signals import SIGNALS
from afaudit.audits.comparison.criteria import Criterion
from afaudit.audits.reliability.incidents import find_spans
from afaudit.database import Row
from afaudit.stats.families import SHARE

# An incident began well after a release if the version had first done this much.
SOUND_START, SOUND_CONVERSATIONS = timedelta(minutes=30), 10
# It is over once the same version has had this many conversations since.
SINCE_RECOVERY = 5
# For this long, one that still lasts holds up the decision. Then it counts.
PATIENCE = timedelta(days=1)
# So many with one cause in one version are that version's way of failing.
RECURRING = 3
# Others failed with it if this many did. Two rates differ given this log-likelihood ratio.
FEWEST_FAILED, EVIDENCE = 3, 6.5
# A version is live if it had one of this many newest conversations.
LIVE = 20
# A shift's start was chosen to look good, so the rise at it must be far beyond chance.
SHIFT_LEVEL = 0.001
STEP = timedelta(minutes=5)
ALONE = "it began well after the release, and ended with no change of version"
STILL_LASTS = "it began well after the release, and still lasts"


@dataclass(frozen=True)
class Ruling:
    what: str
    started_at: datetime
    last_failed_at: datetime
    is_left_out: bool
    why: str
    # While one that is left out lasts, the version has not shown that it works.
    is_lasting: bool

    @property
    def touches(self) -> pl.Expr:
        return _touching(self.started_at, self.last_failed_at)


def rulings(history: History, activity: pl.DataFrame) -> list[Ruling]:
    """`activity` has the other agents' judged and failed conversations, by five minutes."""
    return _unless_recurring([*_rulings(history, activity), *_handoff_rulings(history)])


def shift_rulings(
    history: History, criterion: Criterion, both: tuple[pl.DataFrame, ...], zone: ZoneInfo
) -> list[Ruling]:
    """A shift that began well after a release is no more its fault than an incident would be."""
    signals = [signal for signal in SIGNALS if signal.name == (criterion.signal or criterion.name)]
    found: list[tuple[Ruling, object]] = []
    for shift in detect(history, zone, Behaviour(), signals):
        start, end = shift.started_at, shift.last_at
        for place, side in enumerate(both):
            before, inside = (
                side.filter(pl.col("ended_at") < start),
                side.filter(_touching(start, end)),
            )
            rise = criterion.contrast(before, inside)
            if not rise or not rise.is_higher(SHIFT_LEVEL):
                continue
            beside = criterion.contrast(both[1 - place].filter(_touching(start, end)), inside)
            if beside and beside.is_higher(SHIFT_LEVEL):
                continue
            is_live = side["version"][0] in history.conversations["version"].tail(LIVE)
            is_over = shift.is_over and (side["started_at"] > end).sum() >= SINCE_RECOVERY
            if start - before["started_at"][0] >= SOUND_START and (is_over or is_live):
                why = ALONE if is_over else STILL_LASTS
                what = f"shift in {criterion.name}"
                found.append((Ruling(what, start, end, True, why, not is_over), place))
    return _unless_recurring(found)


def _unless_recurring(found: list[tuple[Ruling, object]]) -> list[Ruling]:
    """Each ruling comes with its cause."""
    alone = Counter(cause for ruling, cause in found if ruling.why == ALONE)
    return [
        replace(ruling, is_left_out=False, why="it keeps coming back in this version")
        if ruling.why == ALONE and alone[cause] >= RECURRING
        else ruling
        for ruling, cause in found
    ]


def _touching(start: datetime, end: datetime) -> pl.Expr:
    return (pl.col("ended_at") >= start) & (pl.col("started_at") <= end)


def _rulings(history: History, activity: pl.DataFrame) -> Iterator[tuple[Ruling, object]]:
    everything = history.conversations.select(
        "started_at", "ended_at", "version", "has_failed_turn", "failure"
    )
    for incident in history.incidents.to_dicts():
        start, end = incident["started_at"], incident["last_failed_at"]
        marked = everything.with_columns(is_inside=_touching(start, end))
        failed = marked.filter("is_inside", "has_failed_turn").drop_nulls("version")
        if failed.is_empty():
            continue
        version = failed["version"].mode().sort()[0]
        own = marked.filter(version=version)
        later = len(own.filter(pl.col("started_at") > end))
        is_over = incident["ended_at"] is not None and later >= SINCE_RECOVERY
        is_live = version in everything["version"].tail(LIVE)
        is_left_out, why = _judge(incident, marked, version, activity, is_over, is_live)
        ruling = Ruling(
            "incident", start, end, is_left_out, why, is_left_out and is_live and not is_over
        )
        yield ruling, (version, failed["failure"].mode().sort()[0])


def _handoff_rulings(history: History) -> Iterator[tuple[Ruling, object]]:
    """Handoffs mostly fail for want of people, so a late outage of them waits, however long."""
    handoffs = history.conversations.filter("is_handed_off", ~pl.col("has_failed_turn")).select(
        *("version", "conversation", "started_at", "ended_at"),
        agent=pl.lit(""),
        asked_at="started_at",
        place="started_at",
        is_failed=~pl.col("is_success"),
        has_failed_turn=~pl.col("is_success"),
    )
    for outage in find_spans(handoffs).to_dicts():
        start, end = outage["started_at"], outage["last_failed_at"]
        marked = handoffs.drop_nulls("version").with_columns(is_inside=_touching(start, end))
        versions = marked.filter("is_inside", "is_failed")["version"].mode().sort()
        if versions.is_empty():
            continue
        own = marked.filter(version=versions[0])
        rate, others = _failure_rate(own.filter("is_inside")), marked.remove(version=versions[0])
        beside = others.filter("is_inside")
        is_alone = len(beside) >= SOUND_CONVERSATIONS and _failure_rate(beside) < rate / 3
        is_over = outage["ended_at"] is not None and own["started_at"][-1] > end
        is_live = versions[0] in history.conversations["version"].tail(LIVE)
        if _ran_soundly(own, start, rate) and not is_alone and (is_over or is_live):
            why = ALONE if is_over else STILL_LASTS
            yield Ruling("outage of handoffs", start, end, True, why, not is_over), versions[0]


def _judge(
    incident: Row,
    marked: pl.DataFrame,
    version: str,
    activity: pl.DataFrame,
    is_over: bool,
    is_live: bool,
) -> tuple[bool, str]:
    start, end = incident["started_at"], incident["last_failed_at"]
    own = marked.filter(version=version)
    rate = _failure_rate(own.filter("is_inside"))
    agents = activity.with_columns(is_inside=pl.col("step_at").is_between(start - STEP, end))
    versions = marked.filter(pl.col("version") != version).with_columns(
        judged=1, failed="has_failed_turn"
    )
    if name := _failed_too(agents, "agent", rate):
        return True, f"{name} failed with it"
    # Two broken versions are no excuse for each other, and one that is long gone is none either.
    if name := _failed_too(versions, "version", rate):
        witness = marked.filter(version=name)
        is_recent = is_over or end - witness["started_at"][-1] < PATIENCE
        if is_recent and _ran_soundly(witness, start, rate):
            return True, f"{name} failed with it"
    beside = versions.filter(pl.col("started_at").is_between(start, end))
    if len(beside) >= SOUND_CONVERSATIONS and _failure_rate(beside) < rate / 3:
        return False, "another version ran beside it, and did not fail"
    if not _ran_soundly(own, start, rate):
        return False, "the version had not run soundly before it"
    if is_over:
        return True, ALONE
    if is_live and end - start < PATIENCE:
        return True, "it began well after the release, and may yet end by itself"
    return False, "it has lasted over a day" if is_live else "it ended with a change of version"


def _ran_soundly(conversations: pl.DataFrame, start: datetime, rate: float) -> bool:
    """Whether a version had clearly done better than this failure rate before an incident."""
    before = conversations.filter(pl.col("ended_at") < start)
    return (
        len(before) >= SOUND_CONVERSATIONS
        and start - before["started_at"][0] >= SOUND_START
        and _failure_rate(before) < rate / 2
        and _evidence(int(before["has_failed_turn"].sum()), len(before), rate) >= EVIDENCE
    )


def _failure_rate(conversations: pl.DataFrame) -> float:
    return float(conversations["has_failed_turn"].sum()) / len(conversations)


def _failed_too(others: pl.DataFrame, column: str, rate: float) -> str | None:
    """The first that failed at least half as often then, and far more than at other times."""
    inside, counts = pl.col("is_inside"), pl.col("judged", "failed")
    totals = others.group_by(column).agg(
        counts.filter(inside).sum(), counts.filter(~inside).sum().name.prefix("other_")
    )
    for name, judged, failed, other_judged, other_failed in totals.sort(column).iter_rows():
        usual = (other_failed + 1) / (other_judged + 20)
        is_many = failed >= max(FEWEST_FAILED, judged * rate / 2, judged * usual * 2)
        if is_many and _evidence(failed, judged, usual) >= EVIDENCE:
            return str(name)
    return None


def _evidence(failed: int, judged: int, rate: float) -> float:
    """The log-likelihood ratio against these failures having come at this rate."""
    totals = np.array([failed, judged * min(rate, 0.95), judged])
    return float(SHARE.surprise(*totals) ** 2 / 2)
