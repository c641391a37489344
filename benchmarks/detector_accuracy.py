"""Print every figure in docs/detector.md.

python -m benchmarks.detector_accuracy DATA_FOLDER [--nli MODEL] [--seed SEED]

Each public row is judged by a model that was fitted without its source, vocabulary included.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from afaudit.grounding import detector, model
from afaudit.grounding.case import Assessment, Case
from afaudit.grounding.claims import split_claims
from afaudit.grounding.features import measure
from afaudit.grounding.scorer import NliScorer, stack
from afaudit.grounding.words import stem_set
from benchmarks import fit_detector
from benchmarks.detector_data import Row, invent, labelled, plant, reference_org, tau_replies

REFERENCE = Path(__file__).parent.parent / "fixtures" / "reference-org"
FOLDS = 5
RESAMPLES = 300
NLI_ROWS = 200
AUROC_TARGETS = {"QA": 0.85, "Data2txt": 0.83, "Summary": 0.72, "mtrag": 0.85}


class Folds:
    def __init__(self, rows: list[Row], seed: str) -> None:
        vectors = fit_detector.word_vectors()
        self._seed = seed
        self._models = []
        for fold in range(FOLDS):
            seen = [row for row in rows if self._fold_of(row) != fold]
            rarity = fit_detector.fit_rarity(seen)
            fitted = fit_detector.fit(fit_detector.measured(seen, rarity), rarity, vectors)
            self._models.append(model.Model.from_json(fitted.data))

    def _fold_of(self, row: Row) -> int:
        return fit_detector.fold_of(row.group, FOLDS, self._seed)

    def assess(self, rows: list[Row]) -> list[Assessment]:
        unseen = [self._models[self._fold_of(row)] for row in rows]
        return [
            detector.judge(row.case, measure(row.case, fitted.rarity), fitted)
            for row, fitted in zip(rows, unseen, strict=True)
        ]


def overlap_risk(case: Case) -> float:
    """The baseline: the share of the response's stems that no source has."""
    words = stem_set(case.response)
    known = stem_set(" ".join([case.question, *(source.text for source in case.sources)]))
    return len(words - known) / (len(words) or 1)


def risks_of(assessments: list[Assessment]) -> np.ndarray:
    return np.array([each.risk for each in assessments])


def labels_of(rows: list[Row]) -> np.ndarray:
    return np.array([row.hallucinated for row in rows])


def with_interval(metric, rows: list[Row], *columns: np.ndarray) -> str:
    """With a 95% interval from resampling whole sources."""
    labels, groups = labels_of(rows), np.array([row.group for row in rows])
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    chance = random.Random(0)
    draws = [np.concatenate(chance.choices(members, k=len(members))) for _ in range(RESAMPLES)]
    found = [metric(labels[at], *(column[at] for column in columns)) for at in draws]
    low, high = np.quantile(found, [0.025, 0.975])
    return f"{metric(labels, *columns):.3f} ({low:.3f} to {high:.3f})"


def print_ranking(name: str, rows: list[Row], folds: Folds) -> None:
    risks, labels = risks_of(folds.assess(rows)), labels_of(rows)
    overlap = roc_auc_score(labels, [overlap_risk(row.case) for row in rows])
    print(
        f"{name:10} {len(rows):5} rows, AUROC {with_interval(roc_auc_score, rows, risks)}, "
        f"overlap {overlap:.3f}, target {AUROC_TARGETS.get(name, 'none')}; "
        f"{labels.mean():.0%} wrong, {np.mean(risks >= detector.THRESHOLD):.0%} flagged"
    )


def print_f1(rows: list[Row], folds: Folds) -> None:
    labels, flags = labels_of(rows), risks_of(folds.assess(rows)) >= detector.THRESHOLD
    overlap = np.array([overlap_risk(row.case) for row in rows])
    sizes = Counter(row.task for row in rows)
    mixes = {
        "as the rows come": np.ones(len(rows)),
        # As in RAGTruth's own test set.
        "tasks weighted equally": np.array([1 / sizes[row.task] for row in rows]),
    }

    def f1(labels, flags, weights) -> float:
        return f1_score(labels, flags, sample_weight=weights)

    for name, weights in mixes.items():
        best = max(f1(labels, overlap >= cut, weights) for cut in np.arange(0, 1, 0.01))
        print(
            f"RAGTruth F1, {name}: {with_interval(f1, rows, flags, weights)}, "
            f"overlap at its best threshold {best:.3f}, target 0.72"
        )


def flagged(assessments: list[Assessment]) -> str:
    count = sum(not each.grounded for each in assessments)
    return f"{count} of {len(assessments)} ({count / len(assessments):.1%})"


def print_planted(folder: Path, folds: Folds) -> None:
    forms = {
        "file": tau_replies(folder),
        "file, no policy": tau_replies(folder, ("user", "tool")),
        "file, tools and last question only": tau_replies(folder, ("tool",)),
        "typed sources, airline": tau_replies(folder, is_typed=True),
    }
    print("tau-bench flags. Targets: 95% of changed replies, at most 15% of untouched ones")
    for name, rows in forms.items():
        chance = random.Random(1)
        pairs = [(row, changed) for row in rows if (changed := plant(row, chance))]
        print(
            f"  {name}: changed {flagged(folds.assess([changed for _, changed in pairs]))}, "
            f"the same untouched {flagged(folds.assess([row for row, _ in pairs]))}, "
            f"all untouched {flagged(folds.assess(rows))}"
        )
    chance = random.Random(1)
    invented = [invent(row, chance) for row in forms["file"]]
    print(f"  file, with an invented sentence: {flagged(folds.assess(invented))}")


def print_reference(rows: list[Row]) -> None:
    wrong, right = (
        flagged(detector.assess([row.case for row in rows if row.hallucinated == is_wrong]))
        for is_wrong in (True, False)
    )
    print(f"Reference org flags: wrong {wrong}, target 95%; right {right}, target at most 1%")


def print_speed(name: str, rows: list[Row], target: int) -> None:
    cases, seconds = [row.case for row in rows], []
    for _ in range(3):
        started = time.process_time()
        detector.assess(cases)
        seconds.append(time.process_time() - started)
    print(f"{name}: {len(cases) / np.median(seconds):,.0f} responses a CPU second, target {target}")


def print_stacked(name: str, rows: list[Row], folds: Folds, scorer: NliScorer) -> None:
    rows = random.Random(2).sample(rows, min(NLI_ROWS, len(rows)))
    alone, started = folds.assess(rows), time.process_time()
    stacked = stack([row.case for row in rows], alone, scorer)
    rate = len(rows) / (time.process_time() - started)
    before, after = (roc_auc_score(labels_of(rows), risks_of(each)) for each in (alone, stacked))
    print(f"{name}, {len(rows)} rows: AUROC {before:.3f}, stacked {after:.3f}, {rate:.1f} a second")


def main(folder: Path, nli: str | None, seed: str) -> None:
    ragtruth, reference = labelled(folder, "ragtruth"), reference_org(REFERENCE)
    print_speed("RAGTruth", ragtruth, 500)
    print_speed("RAGTruth, shuffled", random.Random(0).sample(ragtruth, len(ragtruth)), 500)
    print_speed("Reference org", reference, 2000)
    print_reference(reference)
    folds = Folds(fit_detector.training_rows(folder), seed)
    print_f1(ragtruth, folds)
    for task in ("QA", "Data2txt", "Summary"):
        print_ranking(task, [row for row in ragtruth if row.task == task], folds)
    for name in ("mtrag", "quintd", "begin", "q2", "summedits"):
        print_ranking(name, labelled(folder, name), folds)
    claiming = [row for row in labelled(folder, "mtrag") if split_claims(row.case.response)]
    print_ranking("mtrag, replies with a claim", claiming, folds)
    print_planted(folder, folds)
    if nli:
        scorer, edits = NliScorer(nli), labelled(folder, "summedits")
        print_stacked("SummEdits", edits, folds, scorer)
        print_stacked("Earnings calls", [r for r in edits if r.task == "ectsum"], folds, scorer)
        print_stacked("RAGTruth", ragtruth, folds, scorer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nli", help="also measure stacking with this NLI model")
    parser.add_argument("--seed", default="", help="deal the sources into other folds")
    main(**vars(parser.parse_args()))
