import json
import random

import numpy as np
import pytest

from afaudit.grounding import model
from afaudit.grounding.case import Case, Source
from afaudit.grounding.features import measure
from benchmarks import fit_detector
from benchmarks.detector_data import Row

WORDS = ["lamp", "bulb", "desk", "chair", "shelf", "rug", "sofa", "bed", "clock", "fan", "vas"]


def invented_rows(chance):
    for number in range(150):
        held, said = chance.sample(WORDS, 7), chance.sample(WORDS, chance.randint(1, 3))
        response = " ".join(f"We stock the {word} at ${chance.randint(1, 2)}." for word in said)
        prose, record = f"We stock {', '.join(held)} at $1.", {"stock": held, "price": 1}
        case = Case(response, (Source("source", json.dumps(record) if number % 2 else prose),))
        yield Row("ragtruth", "QA", str(number), case, not set(said) <= set(held))


def test_the_exported_json_predicts_what_scikit_learn_does():
    rows = list(invented_rows(random.Random(0)))
    # The last word has no vector, as most rare words have none.
    vectors = dict(zip(WORDS[:-1], np.random.default_rng(0).normal(size=(10, 4)), strict=True))
    rarity = fit_detector.fit_rarity(rows)
    examples = fit_detector.measured(rows, rarity)
    fitted = fit_detector.fit(examples, rarity, vectors)
    loaded = model.Model.from_json(json.loads(json.dumps(fitted.data)))

    risks = [[loaded.claim_risk(claim) for claim in example.claims] for _, example in examples]
    assert np.ptp(fitted.claim_risks) > 0.5
    # Word weights are shipped to two decimal places.
    assert np.concatenate(risks) == pytest.approx(fitted.claim_risks, abs=0.003)
    expected = fitted.for_responses.predict_proba(list(map(model.response_features, risks)))[:, 1]
    assert list(map(loaded.response_risk, risks)) == pytest.approx(expected, abs=1e-4)


def test_the_shipped_model_was_fitted_on_the_present_features():
    shipped = model.shipped()
    (claim,) = measure(Case("It shipped.", ()), shipped.rarity).claims
    assert list(shipped.claim_weights) == list(shipped.record_weights) == list(claim.features)


def test_a_riskier_claim_never_makes_its_response_safer():
    assert all(weight > 0 for weight in model.shipped().response_weights)
