"""The labelling widget for Jupyter. Each answer is saved at once."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from afaudit.errors import AfauditError
from afaudit.review.labels import LABELS, Item, Label, Labelled


class Review(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("widget.js")
    _css = Path(__file__).with_name("widget.css")

    # All that the browser knows. The detector's verdict joins it only after an answer.
    view = traitlets.Dict().tag(sync=True)

    def __init__(
        self, items: Sequence[Item], reviewer: str, save: Callable[[Label], Labelled]
    ) -> None:
        super().__init__()
        self._items, self._reviewer, self._save = items, reviewer, save
        self._answers: dict[int, str] = {}
        self._show(0)
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        place = message["place"]
        if "label" in message:
            try:
                label = Label(
                    self._items[place].response_id,
                    self._reviewer,
                    message["label"],
                    message["note"] or None,
                )
                self._save(label)
            except AfauditError as error:
                return self._show(place, f"Not saved. {error}")
            self._answers[place] = message["label"]
        return self._show(max(0, min(place, len(self._items))))

    def _show(self, place: int, problem: str = "") -> None:
        view = {
            "place": place,
            "total": len(self._items),
            "answered": len(self._answers),
            "reviewer": self._reviewer,
            "labels": LABELS,
            "problem": problem,
        }
        self.view = view | (self._describe(place) if place < len(self._items) else {})

    def _describe(self, place: int) -> dict[str, Any]:
        item, answer = self._items[place], self._answers.get(place)
        assessment = item.assessment
        verdict = (
            f"{'grounded' if assessment.grounded else 'ungrounded'} (risk {assessment.risk:.2f})"
        )
        return {
            "agent": item.agent,
            "question": item.case.question,
            "response": item.case.response,
            "claims": [
                {"text": claim.text, "evidence": claim.evidence, "reason": answer and claim.reason}
                for claim in assessment.claims
            ],
            "sources": [[item.heading(source), source.text] for source in item.case.sources],
            "answer": answer,
            "verdict": answer and verdict,
        }
