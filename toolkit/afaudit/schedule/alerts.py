"""What is new and what has recovered since the last run. Each thing is announced once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from afaudit.audits.result import Indicator
from afaudit.audits.verdicts import WITHIN_NOISE
from afaudit.present import measures
from afaudit.present.overview import Overview
from afaudit.stats.spans import Span, union
from afaudit.words import count, when

WHOLE_ORG = "the whole org"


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
    # The most pressing come first, since a message holds only so many.
    spans = sorted(_spans(overview), key=lambda one: (not one.is_open, one.kind != "incident"))
    for alert in (*failures, *_gaps(overview), *spans, *_breaches(overview)):
        same = [one for one in known if one.is_same(alert)]
        unmatched = [one for one in unmatched if one not in same]
        was_open = any(one.is_open for one in same)
        if alert.kind == "gap":
            marks = [one.seen_until for one in same if one.seen_until]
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
        verdicts = {subject: one.verdict for subject, one in _indicators(overview)}
        return "Recovered" if verdicts.get(alert.subject) == "pass" else None
    if alert.kind in ("sync", "notebook"):
        return "Recovered" if has_synced or alert.kind == "notebook" else None
    audit = "events" if alert.kind == "gap" else "reliability"
    if overview.results.get(audit, {}).get("verdict", "no_data") == "no_data":
        return None
    is_lost = any(
        _subscription(row) == alert.subject
        and datetime.fromisoformat(row["last_at"]) >= (alert.started_at or overview.scope.since)
        for row in overview.rows("events", "gaps")
    )
    return "Too late to replay" if is_lost else "Recovered"


def _spans(overview: Overview) -> Iterator[Alert]:
    scope = overview.scope

    def span(row: Mapping[str, str]) -> Span:
        end = datetime.fromisoformat(row["ended_at"]) if row["ended_at"] else scope.until
        return datetime.fromisoformat(row["started_at"]), end

    for row in overview.rows("reliability", "incidents"):
        start, _ = span(row)
        title = f"incident on {row['agent']} from {when(start, scope.zone)} ({row['reason']})"
        last_failed_at = datetime.fromisoformat(row["last_failed_at"])
        yield Alert("incident", row["agent"], title, not row["ended_at"], start, last_failed_at)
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
                any(start <= one <= end for one in open_since),
                start,
                end,
            )


def _gaps(overview: Overview) -> Iterator[Alert]:
    for row in overview.rows("events", "gaps"):
        if row["replayable"]:
            deadline = when(datetime.fromisoformat(row["replay_by"]), overview.scope.zone)
            title = (
                f"{row['subscriber']} missed {count(row['replayable'], 'event')} of "
                f"{row['event_type']}, to replay by {deadline}"
            )
            span = (datetime.fromisoformat(row[end]) for end in ("first_replayable_at", "last_at"))
            yield Alert("gap", _subscription(row), title, True, *span)


def _breaches(overview: Overview) -> Iterator[Alert]:
    for subject, one in _indicators(overview):
        if one.verdict == "breach" and one.note != WITHIN_NOISE:
            reading = measures.read(one)
            target = f" against a target of {reading.target}" if reading.target else ""
            yield Alert(
                "breach",
                subject,
                f"breach of {reading.label} for {reading.agent} ({reading.value}{target})",
            )


def _indicators(overview: Overview) -> Iterator[tuple[str, Indicator]]:
    for result in overview.results.values():
        for one in result["indicators"]:
            yield f"{one['name']} {one['agent']} {one['topic']}", Indicator(**one)


def _subscription(row: Mapping[str, str]) -> str:
    return f"{row['event_type']} {row['subscriber']}"
