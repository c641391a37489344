"""The labelling widget for Jupyter. Each answer is saved at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from afaudit.database import Row
from afaudit.review.labels import LABELS, Item, Label, Labelled


class Review(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("widget.js")
    _css = Path(__file__).with_name("widget.css")

    # All that the browser knows. The detector's verdict joins it only after an answer.
    view = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        items: Sequence[Item],
        reviewer: str,
        whose: str,
        state: Row,
        save: Callable[[Label], Labelled],
    ) -> None:
        """`state` is the round's, and `whose` says which org and store it is of."""
        super().__init__()
        self._items, self._save, self._unlabelled = list(items), save, state["unlabelled"]
        self._about = {
            "reviewer": reviewer,
            "whose": whose,
            "round": state["draw"],
            "labels": LABELS,
        }
        self._show(next((n for n, item in enumerate(items) if not item.label), len(items)))
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        """A message may save an answer, and then names the place to show. Each gets a reply."""
        place, problem = message["to"], ""
        if "label" in message:
            item, note = self._items[message["place"]], message["note"]
            label = Label(item.response_id, self._about["reviewer"], message["label"], note)
            try:
                left = self._save(label).still_to_label
                if left > self._unlabelled:
                    problem = "Saved, but another sample has been drawn. Run this cell again."
                self._unlabelled = min(left, self._unlabelled)
                self._items[message["place"]] = replace(item, label=label.label, note=note)
            except Exception as error:  # Whatever went wrong, the reviewer must see it.
                place, problem = message["place"], f"Not saved. {error}"
        self._show(max(0, min(place, len(self._items))), problem, message["id"])

    def _show(self, place: int, problem: str = "", reply_to: str = "") -> None:
        view = self._about | {
            "place": place,
            "total": len(self._items),
            "answered": sum(item.label is not None for item in self._items),
            "unlabelled": self._unlabelled,
            "problem": problem,
            "reply_to": reply_to,
        }
        self.view = view | (self._describe(place) if place < len(self._items) else {})

    def _describe(self, place: int) -> dict[str, Any]:
        item = self._items[place]
        answer, assessment = item.label, item.assessment
        verdict = (
            f"{'grounded' if assessment.grounded else 'ungrounded'} (risk {assessment.risk:.2f})"
        )
        return {
            "id": item.response_id,
            "note": item.note or "",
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
