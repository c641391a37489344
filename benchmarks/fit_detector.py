"""Fit the grounding detector's model and write it into the package.

python -m benchmarks.fit_detector DATA_FOLDER
"""

import json
import math
import random
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from afaudit.grounding import model
from afaudit.grounding.features import Measured, Measurement, measure
from afaudit.grounding.words import stem_set
from benchmarks.detector_data import Row, labelled, tau_replies

# How much a row of each data set counts.
WEIGHTS = {
    "ragtruth": 1.0,
    "mtrag": 1.0,
    "tau": 0.5,
    "quintd": 0.15,
    "summedits": 0.1,
    "begin": 0.1,
    "q2": 0.2,
}
DEPTH = 4
TREES = 250
INNER_FOLDS = 3
# A word is learnt only when this many unrelated sources have it, so no source is memorised.
FEWEST_GROUPS = 5

Example = tuple[Row, Measurement]


def fold_of(row: Row, folds: int, salt: str = "") -> int:
    return random.Random(zlib.crc32((salt + row.group).encode())).randrange(folds)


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


def fit_terms(claims: list[Measured], groups: list[str], labels, weights) -> dict[str, float]:
    seen = Counter(
        t for t, _ in {(t, g) for c, g in zip(claims, groups, strict=True) for t in c.terms}
    )
    kept = sorted(term for term, n in seen.items() if n >= FEWEST_GROUPS and term[1:].isalpha())
    column = {term: at for at, term in enumerate(["+", "-", *kept])}
    cells = [
        (len(claim.terms) ** -0.5, at, column[key])
        for at, claim in enumerate(claims)
        for term in claim.terms
        for key in (term[0], term)
        if key in column
    ]
    values, rows, columns = zip(*cells, strict=True)
    table = sparse.csr_matrix((values, (rows, columns)), shape=(len(claims), len(column)))
    fitted = LogisticRegression(C=1.0, solver="liblinear", random_state=0)
    found = fitted.fit(table, labels, weights).coef_[0]
    own = {t: found[column[t]] + found[column[t[0]]] for t in kept if abs(found[column[t]]) > 0.02}
    return {t: round(float(w), 3) for t, w in {"+": found[0], "-": found[1], **own}.items()}


def fit_forest(table, labels, weights) -> tuple[dict, HistGradientBoostingClassifier]:
    fitted = HistGradientBoostingClassifier(
        max_iter=TREES,
        learning_rate=0.04,
        max_depth=DEPTH,
        min_samples_leaf=40,
        l2_regularization=10,
        max_features=0.25,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(table, labels, weights)
    splits = 2**DEPTH - 1
    forest = {"columns": [], "cuts": [], "leaves": [], "base": fitted._baseline_prediction.item()}
    for (tree,) in fitted._predictors:
        # A leaf above the last level is repeated down both sides.
        nodes = [tree.nodes[0]]
        for at in range(splits):
            node = nodes[at]
            nodes += [node if node["is_leaf"] else tree.nodes[node[s]] for s in ("left", "right")]
        forest["columns"].append([int(node["feature_idx"]) for node in nodes[:splits]])
        forest["cuts"].append([float(node["num_threshold"]) for node in nodes[:splits]])
        forest["leaves"].append([round(float(node["value"]), 6) for node in nodes[splits:]])
    return forest, fitted


def fit(examples: list[Example], rarity: dict[str, int]) -> dict:
    """Word weights feed the trees, and the trees feed the response's risk.

    Each stage learns from what the stage before said of rows that it had not seen.
    """
    examples = [(row, each) for row, each in examples if each.claims and each.is_english]
    claims = [claim for _, each in examples for claim in each.claims]
    owners = [row for row, each in examples for _ in each.claims]
    marks = [mark for row, each in examples for mark in claim_labels(row, each.claims)]
    labels, is_known = np.array([bool(m) for m in marks]), np.array([m is not None for m in marks])
    weights = np.array([WEIGHTS[row.dataset] for row in owners])
    inner = {row.group: fold_of(row, INNER_FOLDS, "inner") for row, _ in examples}
    folds = np.array([inner[row.group] for row in owners])

    def terms_from(chosen) -> dict[str, float]:
        at = np.flatnonzero(chosen)
        groups = [owners[i].group for i in at]
        return fit_terms([claims[i] for i in at], groups, labels[at], weights[at])

    names = list(claims[0].features)
    unseen = [terms_from(is_known & (folds != fold)) for fold in range(INNER_FOLDS)]
    table = np.array(
        [
            (*claim.features.values(), *model.term_features(claim.terms, unseen[fold]))
            for claim, fold in zip(claims, folds, strict=True)
        ],
        dtype=float,
    )
    risks = np.empty(len(claims))
    for fold in range(INNER_FOLDS):
        chosen = is_known & (folds != fold)
        _, trees = fit_forest(table[chosen], labels[chosen], weights[chosen])
        risks[folds == fold] = trees.predict_proba(table[folds == fold])[:, 1]
    by_response = np.split(risks, np.cumsum([len(each.claims) for _, each in examples])[:-1])
    summaries = [
        model.response_features(found.tolist(), each.features)
        for found, (_, each) in zip(by_response, examples, strict=True)
    ]
    combined = LogisticRegression(max_iter=1000).fit(
        [list(summary.values()) for summary in summaries],
        [row.hallucinated for row, _ in examples],
        [WEIGHTS[row.dataset] for row, _ in examples],
    )
    forest, trees = fit_forest(table[is_known], labels[is_known], weights[is_known])
    data = {
        "claim_features": names,
        "response_weights": dict(
            zip(summaries[0], combined.coef_[0].round(5).tolist(), strict=True)
        ),
        "response_base": round(combined.intercept_.item(), 5),
        "forest": forest,
        "term_weights": terms_from(is_known),
        "rarity": rarity,
    }
    # The export reads scikit-learn's private fields, so prove that it is faithful.
    exported = model.Model.from_json(data).forest.scores(table)
    np.testing.assert_allclose(exported, trees.decision_function(table), atol=1e-3)
    return data


def main(folder: Path) -> None:
    rows = training_rows(folder)
    rarity = fit_rarity(rows)
    data = fit(measured(rows, rarity), rarity)
    model.PATH.write_text(json.dumps(data, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Fitted on {len(rows):,} responses: {model.PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
