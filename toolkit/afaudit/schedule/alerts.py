"""What is new and what has recovered since the last run. Each thing is announced once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from afaudit.audits.behaviour.measures import OPEN_SHIFTS
from afaudit.audits.core.coverage import OUT_OF_DATE
from afaudit.audits.core.figures import WITHIN_NOISE
from afaudit.audits.core.result import Indicator
from afaudit.audits.resilience.measures import RELEASE_MEASURES
from afaudit.database import Row
from afaudit.present import readings
from afaudit.present.overview import Overview
from afaudit.stats.spans import Span, union
from afaudit.words import count, when

WHOLE_ORG = "the whole org"
# Each shift and each roll-back has an alert of its own.
ANNOUNCED_OTHERWISE = (OPEN_SHIFTS, *RELEASE_MEASURES)


@dataclass(frozen=True)
class Alert:
    kind: str
    subject: str
    title: str
    is_open: bool = True
    # For what has a span. Late rows can move its edges, so it is known again by overlap.
    started_at: datetime | None = None
    seen_until: datetime | None = None

    def is_same(self, other: Alert) -> bool:
        if (self.kind, self.subject) != (other.kind, other.subject):
            return False
        if self.started_at and self.seen_until and other.started_at and other.seen_until:
            return self.kind == "gap" or (
                self.started_at <= other.seen_until and other.started_at <= self.seen_until
            )
        return True


def review(
    known: Sequence[Alert], overview: Overview, failed_syncs: Mapping[str, str] | None
) -> tuple[list[str], list[Alert]]:
    """The lines to announce, and what is then known. `failed_syncs` is None with no sync."""
    lines, unmatched, kept = [], list(known), []
    has_synced = failed_syncs is not None and WHOLE_ORG not in failed_syncs
    failures = [Alert("sync", *pair) for pair in (failed_syncs or {}).items()]
    failures += [Alert("notebook", line.partition(" ")[0], line) for line in overview.failures]
    # A failed sync already says why the data is old.
    if not failed_syncs and any(
        indicator.note == OUT_OF_DATE for _, indicator in _indicators(overview)
    ):
        failures.append(Alert("stale", "data", f"{OUT_OF_DATE}, so there is no verdict"))
    # The most pressing come first, since a message holds only so many.
    spans = sorted(
        (*_spans(overview), *_shifts(overview)),
        key=lambda other: (not other.is_open, other.kind != "incident"),
    )
    for alert in (
        *failures,
        *_gaps(overview),
        *_roll_backs(overview),
        *spans,
        *_breaches(overview),
    ):
        same = [other for other in known if other.is_same(alert)]
        unmatched = [other for other in unmatched if other not in same]
        was_open = any(other.is_open for other in same)
        if alert.kind == "gap":
            marks = [other.seen_until for other in same if other.seen_until]
            is_new = not was_open or any(
                alert.seen_until and alert.seen_until > mark for mark in marks
            )
        else:
            is_new = not same or (alert.is_open and not was_open)
        if is_new:
            lines.append(f"{'New' if alert.is_open else 'New, and already over'}: {alert.title}")
        elif was_open and not alert.is_open:
            lines.append(f"Recovered: {alert.title}")
        kept.append(alert)
    for alert in unmatched:
        if alert.is_open and (ending := _ending(alert, overview, has_synced=has_synced)):
            lines.append(f"{ending}: {alert.title}")
            alert = replace(alert, is_open=False)
        kept.append(alert)
    return lines, kept


def _ending(alert: Alert, overview: Overview, *, has_synced: bool) -> str | None:
    """What became of one that is no longer seen. Having no data is no recovery."""
    if alert.kind == "breach":
        verdicts = {subject: indicator.verdict for subject, indicator in _indicators(overview)}
        return "Recovered" if verdicts.get(alert.subject) == "pass" else None
    if alert.kind == "stale":
        notes = {indicator.note for _, indicator in _indicators(overview)}
        return None if OUT_OF_DATE in notes or overview.failures else "Recovered"
    if alert.kind in ("sync", "notebook"):
        return "Recovered" if has_synced or alert.kind == "notebook" else None
    if alert.kind == "roll_back":
        return _release_ending(alert, overview)
    if alert.kind.startswith("shift"):
        # It is gone from the list, which proves nothing unless its agent could be judged.
        verdicts = {subject: indicator.verdict for subject, indicator in _indicators(overview)}
        verdict = verdicts.get(f"{OPEN_SHIFTS.name} {alert.subject} None")
        return "Recovered" if verdict in ("pass", "breach") else None
    audit = "events" if alert.kind == "gap" else "reliability"
    if audit not in overview.results or overview.results[audit].verdict == "no_data":
        return None
    is_lost = any(
        _subscription(row) == alert.subject
        and row["last_at"] >= (alert.started_at or overview.scope.since)
        for row in overview.rows("events", "gaps")
    )
    return "Too late to replay" if is_lost else "Recovered"


def _spans(overview: Overview) -> Iterator[Alert]:
    scope = overview.scope

    def span(row: Row) -> Span:
        return row["started_at"], row["ended_at"] or scope.until

    for row in overview.rows("reliability", "incidents"):
        start, _ = span(row)
        title = f"incident on {row['agent']} from {when(start, scope.zone)} ({row['reason']})"
        yield Alert(
            "incident", row["agent"], title, not row["ended_at"], start, row["last_failed_at"]
        )
    # Rules of one urgency that fire together are one alert.
    burns = overview.rows("reliability", "burn_alerts")
    for agent, action in dict.fromkeys((row["agent"], row["action"]) for row in burns):
        own = [row for row in burns if (row["agent"], row["action"]) == (agent, action)]
        open_since = [span(row)[0] for row in own if not row["ended_at"]]
        for start, end in union(
            (start, max(end, start + timedelta(seconds=1))) for start, end in map(span, own)
        ):
            title = f"burn-rate alert ({action}) on {agent} from {when(start, scope.zone)}"
            yield Alert(
                f"burn {action}",
                agent,
                title,
                any(start <= opened <= end for opened in open_since),
                start,
                end,
            )


def _shifts(overview: Overview) -> Iterator[Alert]:
    """Reliability's silences are among them, unless a traffic shift already tells of one."""
    scope, found = overview.scope, []
    for row in overview.rows("behaviour", "shifts"):
        start, end = row["started_at"], row["ended_at"]
        title = (
            f"shift in {row['signal']} on {row['agent']} from {when(start, scope.zone)} "
            f"({row['levels']})"
        )
        seen_until = end or max(start, scope.until)
        found.append(
            Alert(f"shift {row['signal']}", row["agent"], title, not end, start, seen_until)
        )
    for row in overview.rows("reliability", "silences"):
        span = row["started_at"], row["ended_at"]
        title = f"silence of {row['agent']} from {when(span[0], scope.zone)}"
        silence = Alert("shift traffic", row["agent"], title, row["is_ongoing"], *span)
        if not any(map(silence.is_same, found)):
            found.append(silence)
    yield from found


def _newest_releases(overview: Overview) -> dict[str, Row]:
    newest = {row["agent"]: row for row in overview.rows("resilience", "releases")}
    return {f"{agent} {row['version']}": row for agent, row in newest.items()}


def _roll_backs(overview: Overview) -> Iterator[Alert]:
    for subject, row in _newest_releases(overview).items():
        if row["decision"] == "roll_back":
            yield Alert("roll_back", subject, f"roll back {subject}: {row['reason']}")


def _release_ending(alert: Alert, overview: Overview) -> str | None:
    """A decision that goes back to `wait` has cleared nothing, and is not announced again."""
    if "releases" not in getattr(overview.results.get("resilience"), "tables", ()):
        return None
    if row := _newest_releases(overview).get(alert.subject):
        return "No longer needed" if row["decision"] == "keep" else None
    return "No longer needed"


def _gaps(overview: Overview) -> Iterator[Alert]:
    for row in overview.rows("events", "gaps"):
        if row["replayable"]:
            deadline = when(row["replay_by"], overview.scope.zone)
            title = (
                f"{row['subscriber']} missed {count(row['replayable'], 'event')} of "
                f"{row['event_type']}, to replay by {deadline}"
            )
            yield Alert(
                "gap", _subscription(row), title, True, row["first_replayable_at"], row["last_at"]
            )


def _breaches(overview: Overview) -> Iterator[Alert]:
    for subject, indicator in _indicators(overview):
        is_told = indicator.measure in ANNOUNCED_OTHERWISE
        if indicator.verdict == "breach" and indicator.note != WITHIN_NOISE and not is_told:
            reading = readings.read(indicator)
            target = f" against a target of {reading.target}" if reading.target else ""
            yield Alert(
                "breach",
                subject,
                f"breach of {reading.label} for {reading.agent} ({reading.value}{target})",
            )


def _indicators(overview: Overview) -> Iterator[tuple[str, Indicator]]:
    for result in overview.results.values():
        for indicator in result.indicators:
            yield f"{indicator.name} {indicator.agent} {indicator.topic}", indicator


def _subscription(row: Row) -> str:
    return f"{row['event_type']} {row['subscriber']}"
