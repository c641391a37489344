"""Checks that an action the agent claims was really done."""

import re
from functools import cached_property

from afaudit.grounding.reading import Evidence
from afaudit.grounding.words import key_words, stem, stem_set, word_set

# What an agent says, and the words by which an action of that kind may be named.
_KINDS = {
    "refunded reimbursed credited": "refund reimburse credit return",
    "cancelled canceled terminated": "cancel cancellation terminate void",
    "booked reserved scheduled rescheduled rebooked": (
        "book reserve schedule reschedule appointment"
    ),
    "updated changed modified corrected upgraded downgraded added removed applied switched": (
        "update change modify edit set upgrade downgrade add remove apply save exchange"
    ),
    "sent emailed resent mailed texted": "send resend email mail notify message sms",
    "created opened filed submitted raised logged placed": (
        "create open file submit raise log place new insert request"
    ),
    "escalated transferred forwarded": "escalate transfer forward route handoff",
    "reset unlocked reactivated activated": "reset unlock activate reactivate",
    "deleted closed deactivated blocked": "delete close deactivate block remove",
    "waived": "waive credit adjust",
    "charged": "charge pay payment",
    "exchanged replaced": "exchange replace",
}
_KIND_OF = {verb: stem_set(kind) for verbs, kind in _KINDS.items() for verb in verbs.split()}
# These say only that something was done: the thing is in the rest of the sentence.
_GENERAL = word_set("processed issued initiated completed arranged")
_THINGS = {"refund": "refunded", "cancellation": "cancelled", "credit": "credited"}
_VERBS = "|".join(sorted({*_KIND_OF, *_GENERAL}))
_FILLER = r"(?:(?:now|just|already|also|successfully|fully|gone ahead and|went ahead and) )*"
_DONE = re.compile(
    rf"\b(?:(?P<agent>i|we)(?:['\u2019]ve| have)? |(?:has|have|['\u2019]s) {_FILLER}been "
    rf"|(?:was|were|is|are) (?=successfully|now)){_FILLER}(?P<verb>{_VERBS})\b"
)
_NOT_YET = re.compile(r"\b(?:if|once|when|after|until|whether|unless|before|no|none)\b[^,;]*$")
_LOOK_UPS = word_set("get find look lookup search check list query fetch retrieve read view")
_REFUSAL = re.compile(
    r"""^\s*error\b|ACTION_ERROR_RESPONSE|(?:success|succeeded|\bok)\\?["']\s?:\s?false"""
    r"""|status(?:__)?\\?["']\s?:\s?\\?["'](?:error|fail|denied|declined|rejected)""",
    re.I,
)
_UNDERWAY = re.compile(r"\b(?:" + _VERBS + r")\b", re.I)


class Actions:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def _done(self) -> tuple[set[str], set[str]]:
        """Return the words in successful actions' names, and the words that outputs state."""
        named: set[str] = set()
        stated: set[str] = set()
        evidence = self._evidence
        for source, document in zip(evidence.case.sources, evidence.documents, strict=True):
            if source.origin not in ("action", "source"):
                continue
            if source.is_failed or _REFUSAL.search(source.text):
                continue
            # The older planner puts the topic's name in front.
            name = key_words(source.name.rpartition(".")[2])
            if _LOOK_UPS.isdisjoint(name):
                named.update(map(stem, name))
            if source.origin == "source" and document.is_record:
                # Nothing says which tool gave this record, so its keys have to speak for it.
                stated |= document.words
            elif document.is_record:
                stated |= document.stated
            else:
                stated.update(stem(verb.lower()) for verb in _UNDERWAY.findall(source.text))
        return named, stated

    def is_unbacked(self, sentence: str) -> bool:
        sentence = sentence.lower()
        for match in _DONE.finditer(sentence):
            if _NOT_YET.search(sentence, max(0, match.start() - 80), match.start()):
                continue
            verb = match["verb"]
            if verb in _GENERAL:
                verb = next((done for thing, done in _THINGS.items() if thing in sentence), "")
            is_ours = bool(match["agent"])
            if verb and (is_ours or "your " in sentence) and not self._backs(verb, is_ours):
                return True
        return False

    def _backs(self, verb: str, is_ours: bool) -> bool:
        named, stated = self._done
        kind = _KIND_OF[verb]
        needs_proof = verb in ("refunded", "reimbursed", "credited", "cancelled", "canceled")
        if self._evidence.is_from_store:
            if kind & named or (stem(verb) in stated and (named or not is_ours)):
                return True
            # An update can cancel a booking, but only its output can show that it did.
            return bool(named) and not needs_proof and not is_ours
        if kind & stated:
            return True
        if not self._evidence.has_records:
            return not is_ours and stem(verb) in self._evidence.stated
        # A record that was changed looks like any other, unless money went back or it was ended.
        return bool(stated) and not (needs_proof and (is_ours or stem("payment") not in stated))
