"""The grounding interval in simulation: python benchmarks/grounding_coverage.py [TRIALS]"""

import sys

import numpy as np
from scipy.special import betaincinv, expit, logit

from afaudit.stats.accuracy import Stratum, estimate
from afaudit.stats.sampling import BAND_EDGES, Cell, allocate

TARGET = 0.95
AGENTS = {"large": 14_000, "medium": 5000, "small": 1000}
# How far apart right and wrong responses lie, in standard deviations: AUROC .95, .76 and .5.
DETECTORS = {"good": 2.3, "weak": 1.0, "useless": 0.0}
ACCURACIES = (0.8, 0.88, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995)
ROUNDS = ((50,), (150,), (500,), (50, 100, 150, 200), (100,) * 5)


def population(accuracy, separation, random):
    """Cells of (agent, band, is_wrong). The detector assumes 15% errors, whatever the truth."""
    cells = []
    for agent, size in AGENTS.items():
        is_wrong = np.arange(size) < round(size * (1 - accuracy))
        slope = separation or 1.5
        signal = random.normal(size=size) + separation * is_wrong
        risk = expit(slope * (signal - slope / 2) + logit(0.15))
        bands = np.digitize(risk, BAND_EDGES)
        cells += [
            (Cell(agent, int(own.sum()), float(risk[own].mean())), band, is_wrong[own])
            for band in np.unique(bands)
            if (own := bands == band).any()
        ]
    return cells


def label_until_settled(cells, totals, random):
    """The estimate at the round where labelling stops. `totals` has each round's counts so far."""
    order = [
        random.choice(truth, most, replace=False)
        for (_, _, truth), most in zip(cells, totals[-1], strict=True)
    ]
    for round_, counts in enumerate(totals, start=1):
        bands = {}
        for (cell, band, _), drawn, count in zip(cells, order, counts, strict=True):
            size, right, wrong = bands.get(band, (0, (), ()))
            errors, weight = int(drawn[:count].sum()), (cell.size / count,)
            bands[band] = (
                size + cell.size,
                right + weight * (count - errors),
                wrong + weight * errors,
            )
        found = estimate([Stratum(*one) for one in bands.values()], round_)
        if found.low >= TARGET or found.high < TARGET:
            break
    return found


def simulate(accuracy, detector, rounds, trials):
    """Coverage, the share of passes, and the mean width."""
    random = np.random.default_rng([round(accuracy * 1000), len(detector), *rounds])
    cells = population(accuracy, DETECTORS[detector], random)
    totals = [allocate([cell for cell, _, _ in cells], labels) for labels in np.cumsum(rounds)]
    found = [label_until_settled(cells, totals, random) for _ in range(trials)]
    return (
        np.mean([one.low <= accuracy <= one.high for one in found]),
        np.mean([one.low >= TARGET for one in found]),
        np.mean([one.high - one.low for one in found]),
    )


def exact_width(accuracy, labels):
    wrong = np.random.default_rng(0).binomial(labels, 1 - accuracy, 4000)
    return np.mean(
        betaincinv(wrong + 1, labels - wrong, 0.975) - betaincinv(wrong, labels - wrong + 1, 0.025)
    )


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(
        "| Detector | Lowest coverage | Passes at 94% | Passes at 95% | Width at 80, 88, 92, 94% |"
    )
    print("|---|---|---|---|---|")
    for name in DETECTORS:
        runs = {(a, r): simulate(a, name, r, trials) for a in ACCURACIES for r in ROUNDS}
        worst = min(runs, key=runs.get)
        passes = [max(runs[a, r][1] for r in ROUNDS) for a in (0.94, 0.95)]
        widths = ", ".join(
            f"{runs[a, (500,)][2] / exact_width(a, 500):.2f}" for a in ACCURACIES[:4]
        )
        print(
            f"| {name} | {runs[worst][0]:.1%} {worst} | {passes[0]:.1%} | {passes[1]:.1%} | "
            f"{widths} |",
            flush=True,
        )
