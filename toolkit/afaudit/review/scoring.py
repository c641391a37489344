"""Runs the detector over a store or a file, on every core, and only where something is new."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import batched, groupby
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
lazy import polars as pl
lazy from joblib import Parallel, delayed

from afaudit.database import Database, Row, query
from afaudit.errors import BadFile
from afaudit.grounding import detector
from afaudit.grounding.case import Assessment, Case, Source
from afaudit.grounding.evidence import Event, Response, article_of, responses
from afaudit.progress import step
from afaudit.settings import Settings
from afaudit.sources.formats.text import open_text
from afaudit.stats.spans import Span
from afaudit.store.access import reading, writing
lazy from afaudit.grounding.scorer import Scorer, stack

SESSIONS_PER_READ = 4000
ITEMS_PER_TASK = 200
# Below this many, starting other processes takes longer than the work.
FEWEST_IN_PARALLEL = 1200
# Conversations. Scoring more is a job of its own: `afaudit grounding score`.
MOST_ON_THE_WAY = 20_000
ALWAYS = (datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC))


@dataclass(frozen=True)
class Scored:
    responses: int
    flagged: int
    by_scorer: int = 0


def stale_sessions(database: Database, window: Span, most: int | None = None) -> pl.DataFrame:
    """The window's sessions that need scoring. With more than `most`, none is returned."""
    stale = database.frame(
        query("grounding/stale_sessions"),
        detector=detector.VERSION,
        since=window[0],
        until=window[1],
        most=most and most + 1,
    )
    return stale.clear() if most and len(stale) > most else stale


def score_store(path: Path, settings: Settings, window: Span = ALWAYS) -> Scored:
    with reading(path, settings) as database:
        stale = stale_sessions(database, window)
    scored = flagged = 0
    for done, part in enumerate(stale.iter_slices(SESSIONS_PER_READ)):
        keys = part["session_key"].to_list()
        with reading(path, settings) as database:
            sessions = read_events(database, keys)
        with step(
            f"Scoring responses: {done * SESSIONS_PER_READ:,} of {len(stale):,} conversations"
        ):
            rows = _in_parallel(_score_sessions, sessions)
        _save(path, settings, rows, keys, part["load_id"][0])
        scored += len(rows)
        flagged += sum(row["kind"] == "factual" and row["risk"] >= row["threshold"] for row in rows)
    return Scored(scored, flagged)


def stack_store(path: Path, settings: Settings, scorer: Scorer) -> int:
    """Give the riskiest responses a second opinion. Counts those that got one."""
    with reading(path, settings) as database:
        share = settings.grounding.scorer_share
        chosen = database.rows(query("grounding/riskiest"), share=share, scorer=scorer.name)
    for done, part in enumerate(batched(chosen, ITEMS_PER_TASK, strict=False)):
        with reading(path, settings) as database:
            found = find_responses(database, part)
        cases = [response.case for response in found]
        with step(f"Asking the model: {done * ITEMS_PER_TASK:,} of {len(chosen):,} responses"):
            stacked = zip(found, stack(cases, detector.assess(cases), scorer), strict=True)
        _save(path, settings, [_row(*pair) | {"scorer": scorer.name} for pair in stacked], [], 0)
    return len(chosen)


def read_events(database: Database, session_keys: Iterable[str]) -> list[list[Event]]:
    rows = database.tuples(query("grounding/evidence"), sessions=list(session_keys))
    return [list(map(Event._make, own)) for _, own in groupby(rows, lambda row: row[0])]


def find_responses(database: Database, wanted: Sequence[Row]) -> list[Response]:
    """With their evidence, for rows of `session_key` and `response_key`, in that order."""
    sessions = read_events(database, {row["session_key"] for row in wanted})
    found = {
        response.message.key: response for events in sessions for response in responses(events)
    }
    return [found[row["response_key"]] for row in wanted]


def _score_sessions(sessions: Sequence[list[Event]]) -> list[Row]:
    changed = [
        response
        for events in sessions
        for response in responses(events)
        if response.fingerprint(detector.VERSION) != response.message.evidence_hash
    ]
    assessments = detector.assess([response.case for response in changed])
    return [_row(*pair) for pair in zip(changed, assessments, strict=True)]


def _row(response: Response, assessment: Assessment) -> Row:
    message, sources = response.message, response.case.sources
    row: Row = {
        "response_key": message.key,
        "response_id": message.id or message.key,
        "session_key": message.session_key,
        "evidence_hash": response.fingerprint(detector.VERSION),
        "salesforce_verdict": response.salesforce_verdict,
        "topic": message.name,
    }
    if response.is_greeting or not assessment.claims:
        return row | {"kind": "small_talk"}
    if not response.is_verifiable:
        return row | {"kind": "unverifiable"}
    claim = max(assessment.claims, key=lambda claim: claim.risk)
    # What the riskiest claim is nearest to, and failing that the latest thing looked up.
    nearest = [*([] if claim.source is None else [sources[claim.source]]), *reversed(sources)]
    return row | {
        "kind": "factual",
        "risk": assessment.risk,
        "threshold": detector.THRESHOLD,
        "is_modelled": assessment.is_modelled,
        "action": next((source.name for source in nearest if source.origin == "action"), None),
        "article": next(filter(None, map(article_of, nearest)), None),
        "reason": claim.reason,
        "claim_start": claim.start,
        "claim_end": claim.end,
    }


def _save(
    path: Path, settings: Settings, rows: list[Row], sessions: list[str], load_id: int
) -> None:
    with writing(path, settings) as database, database.transaction():
        database.run(
            query("grounding/save_scores"),
            scores=json.dumps(rows),
            sessions=sessions,
            load_id=load_id,
            detector=detector.VERSION,
        )


class _Line(BaseModel):
    id: Any
    response: str
    sources: list[Any]
    question: str | None = None


def score_file(path: Path, settings: Settings, scorer: Scorer | None) -> list[Row]:
    """One result for each line of `{id, question, sources, response}`."""
    lines = []
    with open_text(path, None, "backslashreplace") as file:
        for number, text in enumerate(file, start=1):
            try:
                if text.strip():
                    lines.append(_Line.model_validate_json(text))
            except ValidationError as error:
                problem = error.errors()[0]
                raise BadFile(
                    f"{path}, line {number}: "
                    f"{' '.join([*map(str, problem['loc']), problem['msg']])}. "
                    "Each line must be JSON with an id, a response and a list of sources."
                ) from None
    if not lines:
        raise BadFile(f"{path} is empty. Write a line of JSON for each response.")
    cases = [
        Case(line.response, tuple(map(_source, line.sources)), line.question or "")
        for line in lines
    ]
    assessments = _in_parallel(detector.assess, cases)
    if scorer:
        ranked = sorted(range(len(cases)), key=lambda at: -assessments[at].risk)
        chosen = ranked[: max(1, round(len(cases) * settings.grounding.scorer_share))]
        stacked = stack([cases[at] for at in chosen], [assessments[at] for at in chosen], scorer)
        for at, assessment in zip(chosen, stacked, strict=True):
            assessments[at] = assessment
    return [
        {"id": line.id} | asdict(assessment)
        for line, assessment in zip(lines, assessments, strict=True)
    ]


def _source(given: Any) -> Source:
    return Source(
        "source", given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    )


def _in_parallel[Item](
    work: Callable[[Sequence[Any]], list[Item]], items: Sequence[Any]
) -> list[Item]:
    if len(items) < FEWEST_IN_PARALLEL:
        return work(items)

    parts = batched(items, ITEMS_PER_TASK, strict=False)
    results = Parallel(n_jobs=-1)(delayed(work)(part) for part in parts)
    return [result for part in results for result in part]


def span_to_score(database: Database, spans: Iterable[Span]) -> Span | None:
    """The first of these with something to score, but little enough to do before an audit."""
    return next(
        (own for own in spans if not stale_sessions(database, own, MOST_ON_THE_WAY).is_empty()),
        None,
    )
