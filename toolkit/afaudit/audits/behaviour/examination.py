"""Finds each agent's shifts over its whole history, and judges the window by them."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from afaudit.audits.behaviour import detection, measures, traffic
from afaudit.audits.behaviour.daily import daily_levels
from afaudit.audits.behaviour.description import describe
from afaudit.audits.behaviour.detection import Found
from afaudit.audits.behaviour.findings import finding
from afaudit.audits.behaviour.history import History
from afaudit.audits.behaviour.loading import histories
from afaudit.audits.behaviour.settings import Behaviour
from afaudit.audits.core import Figure, Inquiry, Outputs
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability.activity import RETIRED_AFTER, TRACE_DELAY
from afaudit.audits.reliability.declared import windows
from afaudit.audits.reliability.success import UNKNOWN_AGENT
from afaudit.errors import suggest
from afaudit.stats.spans import Span, total_hours, without

# It takes this much to know what is usual.
SHORTEST_HISTORY, FEWEST_EARLIER = timedelta(days=3), 100


def examine(inquiry: Inquiry[Behaviour]) -> Outputs:
    scope, settings = inquiry.scope, inquiry.settings
    sessions, known = inquiry.frame("sessions").sort("started_at"), dict(histories(inquiry))
    named: set[str] = {*known, *sessions["agent"].unique()}
    for name in sorted(settings.usual_since.keys() - named) if named else ():
        yield f"usual_since names {name!r}, which has no traffic. {suggest(name, named)}"
    # Beside named agents, sessions with no name are strays of theirs.
    agents = [scope.options.agent] if scope.options.agent else named - {UNKNOWN_AGENT} or named
    in_window = pl.col("started_at").is_between(scope.since, scope.until, closed="left")
    active = {*sessions.filter(in_window)["agent"].unique()}
    shifts: list[tuple[str, Found]] = []
    for agent in sorted(agents):
        since = scope.settings.in_utc(settings.usual_since.get(agent))
        is_kept = pl.col("started_at") >= since if since else pl.lit(True)
        found = list(_traffic_shifts(inquiry, agent, sessions.filter(is_kept), known.get(agent)))
        if history := known.get(agent):
            active |= {agent} if len(history.only(in_window).conversations) else set()
            known[agent] = history.only(is_kept)
            found += detection.detect(known[agent], scope.zone, settings)
        shifts += ((agent, shift) for shift in found if _is_in_window(shift, history, scope))

    table = describe(inquiry, shifts, known)
    inquiry.tables |= {"shifts": table, "signals": daily_levels(known, sessions, scope)}
    is_open = (pl.col("ended_at") >= scope.until).fill_null(True)
    figures = {
        agent: _open_shifts(agent, len(table.filter(is_open, agent=agent)), known.get(agent), scope)
        for agent in sorted({*agents} & {*active, *table["agent"]})
    }
    if not scope.options.agent or not figures:
        yield _for_all(list(figures.values()), scope.options.agent)
        yield measures.SHIFTS.of(len(table) if figures else None, agent=scope.options.agent)
    for agent, figure in figures.items():
        yield figure
        yield measures.SHIFTS.of(len(table.filter(agent=agent)), agent=agent)
    ranked = table.with_columns(is_open=is_open).sort(-pl.col("conversations"), maintain_order=True)
    yield from (finding(row, scope, is_open=row["is_open"]) for row in ranked.to_dicts())


def _traffic_shifts(
    inquiry: Inquiry[Behaviour], agent: str, sessions: pl.DataFrame, history: History | None
) -> Iterator[Found]:
    scope, starts = inquiry.scope, sessions.filter(agent=agent)["started_at"]
    if starts.is_empty():
        return
    # Another agent's sessions, or a sync, show that the data goes on after this one's last.
    horizon = sessions["started_at"][-1]
    horizon = max(horizon, scope.synced_at - TRACE_DELAY) if scope.synced_at else horizon
    if horizon - starts[-1] > RETIRED_AFTER and scope.is_current:
        horizon = starts[-1]
    excuses: list[Span] = (
        windows(scope.moved(starts[0], horizon + timedelta(1)), [agent])
        .select("started_at", "ended_at")
        .rows()
    )
    excuses += history.incidents.select("started_at", "last_failed_at").rows() if history else []
    if state := scope.synced.get("sessions"):
        excuses += state.holes((starts[0], horizon), scope.now, scope.settings.sync.stale_after)
    strays = sessions.filter(agent=UNKNOWN_AGENT)["started_at"]
    for shift in traffic.detect(starts, horizon, scope.zone, inquiry.settings):
        span = shift.started_at, shift.last_at
        is_excused = total_hours(without(span, excuses)) < total_hours([span]) * 0.6
        # Sessions whose participants were not loaded may be the missing ones.
        is_unnamed = agent != UNKNOWN_AGENT and (
            strays.is_between(*span).sum() >= shift.conversations / 2
        )
        # The newest hours of a sync look thin until the rest of their rows arrive.
        is_arriving = shift.during and scope.synced_at and span[0] > scope.synced_at - TRACE_DELAY
        if not (is_excused or is_unnamed or is_arriving):
            yield shift


def _is_in_window(shift: Found, history: History | None, scope: Scope) -> bool:
    if shift.started_at >= scope.until and not scope.is_current:
        return False
    if shift.is_over:
        return shift.last_at > scope.since
    # The shifts of a retired agent never end, and no longer matter.
    last_seen = shift.started_at
    if history and not history.conversations.is_empty():
        last_seen = history.conversations["started_at"][-1]
    return last_seen >= min(scope.since, scope.until - RETIRED_AFTER)


def _open_shifts(agent: str, found: int, history: History | None, scope: Scope) -> Figure:
    figure = measures.OPEN_SHIFTS.of(found, found, agent=agent).against(0)
    if history is None:
        return figure.doubted("no conversation could be judged")
    earlier = history.without_failures().conversations.filter(pl.col("started_at") < scope.until)
    recent = earlier.filter(pl.col("started_at") >= scope.since)
    if len(earlier) < FEWEST_EARLIER or (
        earlier["started_at"][-1] - earlier["started_at"][0] < SHORTEST_HISTORY
    ):
        return figure.doubted("too little history to know what is usual")
    least = scope.settings.targets(agent).min_conversations
    # The verdict is about the window's end, so that is what must be seen.
    latest = recent.tail(max(least, len(recent) // 10))
    figure = figure.doubted(f"fewer than {least:,} to go on", len(recent) < least)
    return figure.doubted(blind_spot(latest))


def blind_spot(conversations: pl.DataFrame) -> str | None:
    """Why a signal cannot be seen in these conversations, if one cannot."""
    most = MOST_UNSEEN * len(conversations)
    if conversations.remove("has_failed_turn")["is_repeating"].null_count() > most:
        return "the messages lack text"
    if conversations["is_unscored"].sum() > most:
        return "the replies are not scored: run `afaudit grounding score`"
    return None


def _for_all(figures: list[Figure], agent: str | None) -> Figure:
    total = sum(figure.value or 0 for figure in figures) if figures else None
    whole = measures.OPEN_SHIFTS.of(total, total, agent=agent).against(0)
    doubted = [figure.agent for figure in figures if figure.doubt]
    return whole.doubted(f"not settled for {', '.join(map(str, doubted[:3]))}", doubted)
