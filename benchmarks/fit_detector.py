"""Fit the grounding detector's model and write it into the package.

python -m benchmarks.fit_detector DATA_FOLDER
"""

import json
import math
import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize
lazy from huggingface_hub import hf_hub_download
lazy from safetensors.numpy import load_file

from afaudit.grounding import model
from afaudit.grounding.features import Measured, Measurement, measure
from afaudit.grounding.words import stem, stem_set
from benchmarks.detector_data import Row, labelled, tau_replies

# How much a row of each data set counts.
WEIGHTS = {"ragtruth": 1.0, "mtrag": 0.3, "tau": 1.0, "quintd": 0.02, "begin": 0.03, "q2": 0.05}
# Its embeddings let what is learnt of one word carry over to words like it.
ENCODER, DIRECTIONS = "sentence-transformers/all-MiniLM-L6-v2", 128
# The inverse of the penalty. A larger scale loosens the penalty on that part of the table.
LOOSENESS = 0.03
FEATURE_SCALE, RECORD_SCALE, NOVEL_SCALE, MEANING_SCALE = 0.7, 0.4, 3.9, 3.5
# How much an unmarked claim of a wrong response counts: it is less surely right than others.
UNMARKED_WEIGHT = 0.2
INNER_FOLDS = 4
# A word is learnt only when this many unrelated sources have it, so no source is memorised.
FEWEST_GROUPS = 5

Example = tuple[Row, Measurement]
Vectors = dict[str, np.ndarray]


class Fitted(NamedTuple):
    data: dict
    # scikit-learn's own answers, to check the export against.
    claim_risks: np.ndarray
    for_responses: LogisticRegression


def fold_of(group: str, folds: int, salt: str = "") -> int:
    return random.Random(zlib.crc32((salt + group).encode())).randrange(folds)


def training_rows(folder: Path) -> list[Row]:
    rows = [row for name in WEIGHTS if name != "tau" for row in labelled(folder, name)]
    return rows + tau_replies(folder)


def fit_rarity(rows: list[Row]) -> dict[str, int]:
    """Inverse document frequency, in sixty-fourths. It uses no labels."""
    texts = defaultdict(set)
    for row in rows:
        texts[row.group].update((row.case.response, *(s.text for s in row.case.sources)))
    counts = Counter(word for group in texts.values() for word in stem_set(" ".join(group)))
    rarest = math.log(len(texts) / (FEWEST_GROUPS - 1))
    return {
        word: max(1, round(64 * math.log(len(texts) / count) / rarest))
        for word, count in sorted(counts.items())
        if count >= FEWEST_GROUPS and word.isalpha()
    }


def measured(rows: list[Row], rarity: dict[str, int]) -> list[Example]:
    weights = {word: sixty_fourths / 64 for word, sixty_fourths in rarity.items()}
    return [(row, measure(row.case, weights)) for row in rows]


def claim_labels(row: Row, claims: list[Measured]) -> list[bool | None]:
    """None where the response is wrong and nobody said which of its claims."""
    if not row.hallucinated:
        return [False] * len(claims)
    if row.spans:
        return [any(a < c.end and c.start < b for a, b in row.spans) for c in claims]
    return [True if len(claims) == 1 else None] * len(claims)


def word_vectors() -> Vectors:
    """A sentence encoder's input embeddings, by stem, reduced to their main directions."""
    tokens = json.loads(Path(hf_hub_download(ENCODER, "tokenizer.json")).read_bytes())
    weights = load_file(hf_hub_download(ENCODER, "model.safetensors"))
    table = normalize(weights["embeddings.word_embeddings.weight"].astype(float))
    forms = defaultdict(list)
    for word, at in sorted(tokens["model"]["vocab"].items(), key=lambda item: item[1]):
        if word.isascii() and word.isalpha() and len(word) > 2 and stem(word):
            forms[stem(word)].append(at)
    # The vocabulary lists common words first, and rare forms blur a stem's meaning.
    means = np.array([table[places[:3]].mean(axis=0) for places in forms.values()])
    reduced = PCA(DIRECTIONS, svd_solver="covariance_eigh").fit_transform(means)
    return dict(zip(forms, normalize(reduced), strict=True))


class Design:
    """The claims as a table: their features, their novel words, and what those words mean.

    The features come again for claims against records, to learn how those differ from the rest.
    """

    def __init__(self, claims: list[Measured], groups: list[str], vectors: Vectors) -> None:
        self.names, self._vectors = list(claims[0].features), vectors
        features = np.log1p([list(claim.features.values()) for claim in claims])
        self._scaler = StandardScaler().fit(features)
        novel = [claim.novel for claim in claims]
        self._novel = _common(novel, groups)
        self._meanings = np.array(list(vectors.values())) * MEANING_SCALE
        scaled = self._scaler.transform(features)
        has_records = np.array([[claim.features["has_records"]] for claim in claims])
        parts = [
            sparse.csr_matrix(scaled * FEATURE_SCALE),
            sparse.csr_matrix(scaled * has_records * RECORD_SCALE),
            _bags(novel, self._novel) * NOVEL_SCALE,
            sparse.csr_matrix(_bags(novel, list(vectors)) @ self._meanings),
        ]
        self._ends = np.cumsum([part.shape[1] for part in parts])[:-1]
        self.table = sparse.hstack(parts, format="csr")

    def export(self, fitted: LogisticRegression) -> dict:
        """Scales and vectors fold into one weight for each feature and word."""
        shared, extra, novel, meaning = np.split(fitted.coef_[0], self._ends)
        words = defaultdict(float, zip(self._vectors, self._meanings @ meaning, strict=True))
        for word, weight in zip(self._novel, novel, strict=True):
            words[word] += weight * NOVEL_SCALE
        data: dict = {}
        for kind, scale in (("claim", 0.0), ("record", RECORD_SCALE)):
            weights = (shared * FEATURE_SCALE + extra * scale) / self._scaler.scale_
            data[f"{kind}_weights"] = dict(zip(self.names, weights.round(5).tolist(), strict=True))
            data[f"{kind}_base"] = round(fitted.intercept_.item() - weights @ self._scaler.mean_, 5)
        return {**data, "novel_weights": _rounded(words.items())}


def _common(bags: list[list[str]], groups: list[str]) -> list[str]:
    uses = {(word, group) for bag, group in zip(bags, groups, strict=True) for word in bag}
    counts = Counter(word for word, _ in uses)
    return sorted(word for word, n in counts.items() if n >= FEWEST_GROUPS and word.isalpha())


def _bags(bags: list[list[str]], vocabulary: list[str]) -> sparse.csr_matrix:
    columns = DictVectorizer(sort=False).fit([dict.fromkeys(vocabulary, 1)])
    return columns.transform([dict.fromkeys(bag, (len(bag) or 1) ** -0.5) for bag in bags])


def _rounded(weights: Iterable[tuple[str, float]]) -> dict[str, float]:
    return {word: round(float(weight), 2) for word, weight in weights if abs(weight) >= 0.005}


def fit(examples: list[Example], rarity: dict[str, int], vectors: Vectors) -> Fitted:
    """A response's risk is learnt from what the claims' model said of rows it had not seen."""
    examples = [(row, each) for row, each in examples if each.claims and each.is_english]
    claims = [claim for _, each in examples for claim in each.claims]
    owners = [row for row, each in examples for _ in each.claims]
    marks = [mark for row, each in examples for mark in claim_labels(row, each.claims)]
    labels, is_known = np.array([bool(m) for m in marks]), np.array([m is not None for m in marks])
    weights = np.array([WEIGHTS[row.dataset] for row in owners])
    weights[~labels & [row.hallucinated for row in owners]] *= UNMARKED_WEIGHT
    folds = np.array([fold_of(row.group, INNER_FOLDS, "inner") for row in owners])
    design = Design(claims, [row.group for row in owners], vectors)

    def fit_claims(chosen: np.ndarray) -> LogisticRegression:
        regression = LogisticRegression(alpha=1 / LOOSENESS, max_iter=500)
        return regression.fit(design.table[chosen], labels[chosen], weights[chosen])

    risks = np.empty(len(claims))
    for fold in range(INNER_FOLDS):
        unseen = design.table[folds == fold]
        risks[folds == fold] = fit_claims(is_known & (folds != fold)).predict_proba(unseen)[:, 1]
    by_response = np.split(risks, np.cumsum([len(each.claims) for _, each in examples])[:-1])
    for_responses = LogisticRegression().fit(
        [model.response_features(found.tolist()) for found in by_response],
        [row.hallucinated for row, _ in examples],
        [WEIGHTS[row.dataset] for row, _ in examples],
    )
    for_claims = fit_claims(is_known)
    data = {
        "response_weights": for_responses.coef_[0].round(5).tolist(),
        "response_base": round(for_responses.intercept_.item(), 5),
        **design.export(for_claims),
        "rarity": rarity,
    }
    return Fitted(data, for_claims.predict_proba(design.table)[:, 1], for_responses)


def main(folder: Path) -> None:
    rows = training_rows(folder)
    rarity = fit_rarity(rows)
    data = fit(measured(rows, rarity), rarity, word_vectors()).data
    model.PATH.write_text(json.dumps(data, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Fitted on {len(rows):,} responses: {model.PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
