"""A natural language inference model as a scorer. Only this module needs the `nli` extra."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

lazy import torch
lazy import transformers

from afaudit.errors import BadSetting
from afaudit.grounding.case import Case, Claim
from afaudit.grounding.model import logit, shipped, sigmoid
from afaudit.grounding.passages import Passage
from afaudit.grounding.reading import Evidence, Statement

_MOST_TOKENS = 320
_PASSAGES, _LONGEST_PASSAGE = 3, 500
# An NLI model is nearly always certain, and often wrongly, so its word is toned down. Chosen on
# samples of RAGTruth and SummEdits with cross-encoder/nli-deberta-v3-xsmall.
_BASE, _ENTAILED, _CONTRADICTED = -0.7, -0.2, 2.5


def premise(statement: Statement, evidence: Evidence) -> str:
    """Join the few passages that cover most of the claim, in source order."""
    rarity = shipped().rarity
    weights = {word: rarity.get(word, 1.0) for word in statement.words}
    waiting = {at: p for at, p in enumerate(evidence.candidates(statement)) if p.text}
    chosen: dict[int, Passage] = {}
    while waiting and len(chosen) < _PASSAGES:
        covers = {
            at: sum(weights[word] for word in sorted(statement.distinct & passage.words))
            for at, passage in waiting.items()
        }
        best = max(covers, key=covers.__getitem__)
        if chosen and not covers[best]:
            break
        chosen[best] = waiting.pop(best)
        for word in statement.distinct & chosen[best].words:
            weights[word] /= 4
    return " ".join(chosen[at].text[:_LONGEST_PASSAGE] for at in sorted(chosen))


def _column(labels: Mapping[int, str], beginning: str) -> int | None:
    return next((at for at, name in labels.items() if name.lower().startswith(beginning)), None)


def _load(name: str) -> tuple[Any, Any]:
    if (Path(name).is_absolute() or name.startswith(".")) and not Path(name).is_dir():
        raise BadSetting(f"Cannot load the NLI model {name!r}: there is no such folder.")
    try:
        # The first use of each name imports it.
        precision, loader = torch.float32, transformers.AutoModelForSequenceClassification
    except ImportError as error:
        raise BadSetting(
            f"An NLI model needs {error.name}. Install it with: pip install '.[nli]'"
        ) from None
    try:
        # Safetensors only, and no code from the model's repository: loading runs nothing.
        model, report = loader.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if report["missing_keys"]:
            raise ValueError("it has no trained weights for classifying")
    except Exception as error:  # The loaders' errors share no base class.
        problem = str(error).strip().partition("\n")[0].rstrip(".")
        raise BadSetting(
            f"Cannot load the NLI model {name!r}: {problem}. Give a model's name on Hugging Face, "
            "or a folder with its config, tokenizer and safetensors weights."
        ) from None
    return tokenizer, model.to(precision).eval()


class NliScorer:
    """Asks whether the passages nearest to each claim entail it, or contradict it."""

    def __init__(self, name_or_folder: str | PathLike[str]) -> None:
        self.name = fspath(name_or_folder)
        self._tokenizer, self._model = _load(self.name)
        labels = self._model.config.id2label
        entailment = _column(labels, "entail")
        if entailment is None or len(labels) < 2:
            raise BadSetting(
                f"{self.name!r} is not an NLI model: its labels are {', '.join(labels.values())}. "
                "Choose one whose config names an entailment label and its opposite in id2label."
            )
        self._entailment, self._contradiction = entailment, _column(labels, "contradict")

    def _infer(self, *texts: str) -> list[float]:
        """Score one pair alone, so that its score does not depend on a batch."""
        inputs = self._tokenizer(
            # JSON can spell half of a surrogate pair, which a tokenizer refuses.
            *([text.encode(errors="replace").decode()] for text in texts),
            truncation=True,
            max_length=min(_MOST_TOKENS, self._tokenizer.model_max_length),
            return_tensors="pt",
        )
        with torch.inference_mode():
            chances: list[float] = self._model(**inputs).logits[0].softmax(-1).tolist()
        return chances

    def _risk(self, claim: Statement, evidence: Evidence) -> float:
        chances = self._infer(premise(claim, evidence), claim.text)
        contradicted = 0.0 if self._contradiction is None else chances[self._contradiction]
        # These models also call a contradiction what is merely about something else.
        held = len(claim.distinct & evidence.words) / (len(claim.distinct) or 1)
        entailed = logit(chances[self._entailment])
        return sigmoid(_BASE + _ENTAILED * entailed + _CONTRADICTED * contradicted * held**4)

    def score(self, case: Case, claims: Sequence[Claim]) -> list[float]:
        evidence = Evidence(case)
        return [self._risk(Statement.of(claim.text), evidence) for claim in claims]
