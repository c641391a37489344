import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from afaudit.errors import AfauditError
from afaudit.grounding import reasons
from afaudit.grounding.case import Case, Source
from afaudit.grounding.detector import assess
from afaudit.grounding.scorer import NliScorer, stack

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
NEWS = Source("retrieval", "The shop is in Leeds. Prices rose in spring, and sales fell.")
RIGHT = Case("Prices rose in spring.", (NEWS,))
# Every word is in the source, so only a reader of meaning can tell.
SWAPPED = Case("Prices fell in spring, and sales rose.", (NEWS,))
INVENTED = Case("We will send a courier to collect it free of charge.", (NEWS,))
FIRM = Case("Prices rose by $5. The shop is in Leeds.", (NEWS,))
SMALL_TALK = Case("Thank you!", (NEWS,))


@dataclass
class Judge:
    opinion: object
    name: str = "ours"
    asked: list = field(default_factory=list)

    def score(self, case, claims):
        self.asked += [claim.text for claim in claims]
        return [self.opinion] * len(claims)


def stacked(scorer, *cases):
    return stack(cases, assess(cases), scorer)


def reasons_of(assessment):
    return [claim.reason for claim in assessment.claims]


def test_a_judge_can_flag_and_keeps_the_detectors_reason():
    right, invented = stacked(Judge(1), RIGHT, INVENTED)
    assert (right.grounded, reasons_of(right)) == (False, [reasons.SCORER])
    assert (invented.grounded, reasons_of(invented)) == (False, [reasons.WORDING])


def test_a_judge_can_clear_wording_but_never_a_firm_failure():
    judge = Judge(0)
    invented, firm = stacked(judge, INVENTED, FIRM)
    assert (invented.grounded, reasons_of(invented)) == (True, [None])
    assert (firm.grounded, reasons_of(firm)) == (False, [reasons.AMOUNT, None])
    assert firm.risk == assess([FIRM])[0].risk
    assert judge.asked == [INVENTED.response, "The shop is in Leeds."]


def test_an_undecided_judge_changes_nothing():
    cases = [RIGHT, INVENTED, FIRM, SMALL_TALK]
    assert stacked(Judge(0.5), *cases) == assess(cases)


@pytest.mark.parametrize("opinion", [1.5, -0.1, float("nan"), None, "high"])
def test_an_opinion_must_be_a_chance(opinion):
    with pytest.raises(AfauditError, match="'ours' must give one number from 0 to 1"):
        stacked(Judge(opinion), RIGHT)


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AfauditError, match=r"needs torch.*\[nli\]"):
        NliScorer(MODEL)


@pytest.fixture(scope="module")
def nli():
    return NliScorer(MODEL)


@pytest.fixture
def relabelled(nli, tmp_path):
    """The same weights in a folder, under other labels."""
    from huggingface_hub import hf_hub_download

    def relabelled(*labels):
        for file in Path(hf_hub_download(MODEL, "config.json")).parent.iterdir():
            if file.is_file() and file.name != "config.json":
                (tmp_path / file.name).symlink_to(file)
        config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_bytes())
        config["id2label"] = dict(enumerate(labels))
        config["label2id"] = {label: at for at, label in enumerate(labels)}
        (tmp_path / "config.json").write_text(json.dumps(config))
        return tmp_path

    return relabelled


def opinion(scorer, case):
    return max(scorer.score(case, assess([case])[0].claims))


def test_a_real_model_reads_what_words_alone_miss(nli):
    assert nli.name == MODEL
    assert opinion(nli, RIGHT) < 0.3 < 0.7 < opinion(nli, SWAPPED)
    right, swapped = assess([RIGHT, SWAPPED])
    right_after, swapped_after = stacked(nli, RIGHT, SWAPPED)
    assert swapped.grounded
    assert reasons_of(swapped_after) == [reasons.SCORER]
    assert right_after.risk < right.risk


def test_a_real_model_takes_long_odd_and_missing_evidence(nli):
    long = Source("retrieval", "Prices \ud800 rose " + "x y " * 5000)
    for sources in [(), (long,)]:
        assert 0 < opinion(nli, Case("Prices rose \ud800 in spring.", sources)) < 1


def test_the_order_of_labels_comes_from_the_config(relabelled):
    backwards = NliScorer(relabelled("ENTAILMENT", "CONTRADICTION", "NEUTRAL"))
    assert opinion(backwards, SWAPPED) < 0.5 < opinion(backwards, RIGHT)


def test_a_model_for_another_task_is_refused(relabelled):
    with pytest.raises(AfauditError, match="not an NLI model: its labels are sad, calm, glad"):
        NliScorer(relabelled("sad", "calm", "glad"))


@pytest.mark.parametrize("folder", [".", "missing"])
def test_a_folder_without_a_model_is_refused(tmp_path, folder):
    with pytest.raises(AfauditError, match="Cannot load the NLI model"):
        NliScorer(tmp_path / folder)
