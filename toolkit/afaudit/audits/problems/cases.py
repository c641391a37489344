"""Chooses test cases from a problem's conversations."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

import numpy as np
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from afaudit.database import Row

# What is expected of a case is what this many sound turns, the most like it, mostly did.
NEIGHBOURS = 9
LEAST_LIKENESS = 0.2
# Two utterances this alike make one case.
ALIKE = 0.9
LONGEST_TEXT = 2000


@dataclass(frozen=True)
class Case:
    session_key: str
    utterance: str
    # The earlier turns: what the user said, the reply and its topic.
    history: list[tuple[str, str, str]]
    topic: str | None
    actions: list[str]


def choose_cases(exchanges: list[Row], most: int, mask: Callable[[str], str]) -> list[Case]:
    """The first affected turn of a few conversations, as unlike each other as can be."""

    def words(text: str) -> str:
        return mask(text)[:LONGEST_TEXT].strip()

    # Two cases that read the same could not be told apart by the agent, so each is kept once.
    distinct: dict[tuple[str, ...], tuple[Row, list[Row]]] = {}
    for _, rows in groupby(exchanges, lambda row: row["session_key"]):
        turns = list(rows)
        if (first := next((row for row in turns if row["is_affected"]), None)) and words(
            first["question"]
        ):
            earlier = [row for row in turns[: turns.index(first)] if row["reply"]]
            said = tuple(words(row["question"]) for row in (*earlier, first))
            distinct.setdefault(said, (first, earlier))
    if not distinct:
        return []
    candidates = list(distinct.values())
    sound = [row for row in exchanges if row["is_sound"] and row["topic"]]
    texts = [said[-1] for said in distinct] + [words(row["question"]) for row in sound]
    # Runs of letters serve any language.
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit_transform(texts)
    own = vectors[: len(candidates)]
    likeness = (own @ own.T).toarray()
    # A different topic, or a longer conversation, makes a different case.
    for kinds in (
        [str(row["topic"]) for row, _ in candidates],
        [str(len(said)) for said in distinct],
    ):
        likeness *= np.where(np.array(kinds)[:, None] == np.array(kinds), 1, 0.7)

    chosen = [int(likeness.sum(axis=1).argmax())]
    while len(chosen) < most and (nearest := likeness[chosen].max(axis=0)).min() < ALIKE:
        chosen.append(int(nearest.argmin()))
    cases = []
    for place in chosen:
        turn, earlier = candidates[place]
        closeness = (vectors[len(candidates) :] @ own[place].T).toarray().ravel()
        topic, actions = _expected(turn, sound, closeness.tolist())
        history = [
            (words(row["question"]), words(row["reply"]), row["topic"] or topic or "")
            for row in earlier
        ]
        cases.append(Case(turn["session_key"], texts[place], history, topic, actions))
    return cases


def _expected(turn: Row, sound: list[Row], closeness: list[float]) -> tuple[str | None, list[str]]:
    """A turn that was turned away may have had the wrong topic. Any other keeps its own.

    It also keeps the actions that it called, which may never yet have worked.
    """
    called = list(dict.fromkeys(turn["actions"] or ())) if not turn["is_turned_away"] else []
    ranked = [
        row
        for likeness, row in sorted(zip(closeness, sound, strict=True), key=lambda pair: -pair[0])
        if (set(called) <= set(row["actions"]) if called else likeness >= LEAST_LIKENESS)
    ]
    alike = [row for row in ranked if row["topic"] == turn["topic"]]
    if not alike and not turn["is_turned_away"]:
        return turn["topic"], called
    votes = Counter(
        (row["topic"], tuple(dict.fromkeys(row["actions"])))
        for row in (alike or ranked)[:NEIGHBOURS]
    )
    topic, actions = votes.most_common(1)[0][0] if votes else (None, ())
    return topic, list(actions)
