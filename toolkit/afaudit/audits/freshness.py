"""What syncing has and has not covered, for the sources that an audit reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from afaudit.audits.result import VERDICTS, AuditResult, Finding, Verdict, by_severity, worst
from afaudit.audits.scope import Scope
from afaudit.stats.spans import Span
from afaudit.tables import TABLES
from afaudit.words import between, when

PURGED = ("async_jobs", "apex_exceptions", "apex_executions")
REMEDY = "Run `afaudit doctor` to see why, then `afaudit sync`, which fills what is missing."


def unsynced(scope: Scope, sources: Sequence[str]) -> dict[Span, list[str]]:
    """Each span of the window, from the oldest data on, with the sources that lack it."""
    holes: dict[Span, list[str]] = {}
    for source in sources:
        if (state := scope.synced.get(source)) and not TABLES[source].is_snapshot:
            # What Salesforce had purged before the first sync is no hole that anyone can fill.
            is_purged = source in PURGED and state.spans
            oldest = state.spans[0][0] if is_purged else scope.oldest_at
            window = (max(scope.since, oldest or scope.since), scope.until)
            for span in state.holes(window, scope.now, scope.settings.sync.stale_after):
                holes.setdefault(span, []).append(TABLES[source].salesforce_name)
    return holes


def mind_freshness(result: AuditResult, sources: Sequence[str]) -> AuditResult:
    """The default window follows the newest data, so a sync that has stopped would go unseen."""
    scope = result.scope
    states = {
        TABLES[name].salesforce_name: scope.synced[name] for name in sources if name in scope.synced
    }
    after = scope.settings.sync.stale_after
    stale = [name for name, state in states.items() if state.is_stale(scope.now, after)]
    failed = [
        name
        for name, state in states.items()
        if state.status != "ok" and not state.is_imported_since
    ]
    findings = list(_holes(scope, sources))
    notes = [f"The last sync of {', '.join(failed)} failed or did not finish."] if failed else []
    cut = [
        TABLES[name].salesforce_name if name in TABLES else name
        for name in scope.cut_short
        if (name if name in TABLES else "parent_counts") in sources
    ]
    if cut:
        notes.append(f"The last export of {', '.join(cut)} was cut short. Import the rest.")
        result = _overrule(result, ["pass"], "inconclusive", "an export was cut short")
    if stale and scope.options.until is None:
        good = [states[name].last_good_at for name in stale]
        last = "never" if None in good else when(min(filter(None, good)), scope.zone)
        evidence = f"The last good sync of {', '.join(stale)}: {last}."
        findings = [
            Finding("high", "The data is out of date, so there is no verdict", evidence, REMEDY),
            *findings,
        ]
        result = _overrule(result, VERDICTS, "no_data", "the data is out of date")
    elif findings:
        result = _overrule(result, ["pass"], "inconclusive", "the data has a hole")
    elif any(
        TABLES[name].is_snapshot for name in sources if TABLES[name].salesforce_name in failed
    ):
        result = _overrule(result, ["pass"], "inconclusive", "the last sync did not finish")
    return replace(
        result,
        findings=by_severity([*findings, *result.findings]),
        notes=(*notes, *result.notes),
    )


def _overrule(
    result: AuditResult, these: Sequence[Verdict], verdict: Verdict, note: str
) -> AuditResult:
    indicators = tuple(
        replace(one, verdict=verdict, note=note) if one.verdict in these else one
        for one in result.indicators
    )
    return replace(result, indicators=indicators, verdict=worst(one.verdict for one in indicators))


def _holes(scope: Scope, sources: Sequence[str]) -> Iterator[Finding]:
    for (start, end), names in unsynced(scope, sources).items():
        yield Finding(
            "medium",
            f"The data has a hole of {between(start, end)}",
            f"From {when(start, scope.zone)} to {when(end, scope.zone)}, no sync read "
            f"{', '.join(names)}.",
            REMEDY,
        )
