"""Measure each claim of a case against the evidence, for the model to weigh."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from afaudit.grounding import fields, reasons
from afaudit.grounding.case import Case
from afaudit.grounding.checks import Checker, Findings
from afaudit.grounding.claims import split_claims
from afaudit.grounding.passages import Passage
from afaudit.grounding.reading import Evidence, Statement
from afaudit.grounding.words import NEGATIONS, is_english, stem, stem_set, word_set

# The rarity of a word outside the vocabulary. Those within it lie between 0 and 1.
RAREST = 1.0
_SPEAKERS = word_set("i we my me our")
_LISTENERS = word_set("you your")
_SOURCE_WORDS = stem_set("passage information data article text")
_COUNTED = (reasons.NUMBER, reasons.DATE, reasons.TIME, reasons.AMOUNT)


@dataclass(slots=True)
class Measured:
    start: int
    end: int
    findings: Findings
    features: dict[str, float]
    # The claim's words that the evidence lacks.
    novel: list[str]
    nearest: str
    source: int | None


@dataclass(slots=True)
class Measurement:
    claims: list[Measured]
    is_english: bool


def _nearest(
    weights: dict[str, float], candidates: list[Passage]
) -> tuple[Passage | None, list[float]]:
    """Return the passage that best covers a claim, and the weights that the top three cover."""
    words = set(weights)
    shared = [(common, p) for p in candidates if (common := words & p.words)]
    nearest, covered = None, [0.0, 0.0, 0.0]
    for turn in range(3):
        if not shared:
            break
        # Weights are multiples of 1/64, so a sum does not depend on the order of a set.
        scores = [sum(map(weights.__getitem__, common)) for common, _ in shared]
        covered[turn] = max(scores)
        taken, passage = shared[scores.index(covered[turn])]
        nearest = nearest or passage
        shared = [(rest, p) for common, p in shared if (rest := common - taken)]
    return nearest, covered


def _longest_run(flags: list[bool]) -> int:
    # Splitting on zero bytes leaves the runs of true flags.
    return max(map(len, bytes(flags).split(b"\0")))


def _wording(
    statement: Statement,
    unknown: set[str],
    settled: set[str],
    evidence: Evidence,
    rarity: Mapping[str, float],
) -> tuple[dict[str, float], Passage | None]:
    words, written, known = statement.words, statement.written, evidence.words
    weights = {word: rarity.get(word, RAREST) for word in words}
    novel = [weights[word] for word in unknown]
    strange = [weights[word] for word in unknown if word[:5] not in evidence.beginnings]
    inflected = {stem(word) for word in written if word.endswith(("ed", "ing", "ly"))}
    total, novel_weight = sum(weights.values()) or 1.0, sum(novel)
    nearest, covered = _nearest(weights, evidence.candidates(statement))
    held = total - novel_weight or 1.0
    pairs = [pair in evidence.pairs for pair in pairwise(words)]
    names = set(statement.names)
    # Neighbours that the evidence has, though never side by side.
    recombined = [
        (a, b)
        for (a, b), is_held in zip(pairwise(words), pairs, strict=True)
        if not is_held and a in known and b in known and a not in settled and b not in settled
    ]
    triples = [t in evidence.triples for t in zip(written, written[1:], written[2:], strict=False)]
    is_negated = not NEGATIONS.isdisjoint(written)
    negation_differs = nearest and nearest.is_negated != is_negated
    near = nearest.words if nearest else set()
    distinct, ending = statement.distinct, words[len(words) * 2 // 3 :]
    far = distinct & known
    for passage in evidence.around(nearest) if nearest else ():
        far = far - passage.words
    far_weight = sum(map(weights.__getitem__, far))
    return {
        "words": len(weights),
        "novel_words": len(novel),
        "novel_share": len(novel) / (len(weights) or 1),
        "novel_weight": novel_weight,
        "novel_weight_share": novel_weight / total,
        "rarest_novel": max(novel, default=0.0),
        "rare_novel_words": sum(weight > 0.7 for weight in novel),
        "novel_run": _longest_run([word in unknown for word in words]),
        "strange_weight": sum(strange),
        "strange_weight_share": sum(strange) / total,
        "novel_uninflected": sum(weights[word] for word in unknown - inflected),
        "novel_window": max(
            sum(weights[word] for word in words[at : at + 5] if word in unknown)
            for at in range(max(1, len(words) - 4))
        ),
        "is_about_sources": not _SOURCE_WORDS.isdisjoint(unknown),
        "novel_name_pairs": sum(a in names and b in names for a, b in recombined),
        "novel_number_pairs": sum(a.isdigit() or b.isdigit() for a, b in recombined),
        "recombined_weight": sum(min(weights[a], weights[b]) for a, b in recombined),
        "beyond_cited": sum(weights[word] for word in evidence.beyond_cited(statement)),
        "commas": statement.text.count(","),
        "quotes": statement.text.count('"'),
        "is_cited": bool(statement.citations),
        "nearest_cover": covered[0] / total,
        "two_cover": (covered[0] + covered[1]) / total,
        "nearest_share_of_held": covered[0] / held,
        "scattered_weight": max(0.0, held - sum(covered)),
        "beyond_nearest": max(0.0, total - covered[0]),
        "far_weight": far_weight,
        "far_share_of_held": far_weight / held,
        "far_names": len(far & names),
        "novel_ending": sum(word in unknown for word in ending) / (len(ending) or 1),
        "nearest_used": len(near & statement.distinct) / (len(near) or 1),
        "nearest_is_record": bool(nearest and nearest.is_record),
        "pair_share": sum(pairs) / (len(pairs) or 1),
        "novel_pairs": len(pairs) - sum(pairs),
        "triple_share": sum(triples) / (len(triples) or 1),
        "copied_run": _longest_run(triples),
        "uncopied_run": _longest_run([not found for found in triples]),
        "question_share": len(statement.distinct & evidence.question.words) / (len(weights) or 1),
        "is_negated": is_negated,
        "negation_differs": covered[0] / total if negation_differs else 0.0,
        "names": len(statement.names),
        "names_apart": sum(name in known and name not in near for name in statement.names),
        "numbers_apart": sum(word.isdigit() and word not in near for word in distinct - settled),
        "has_speaker": not _SPEAKERS.isdisjoint(written),
        "has_listener": not _LISTENERS.isdisjoint(written),
        "is_lead_in": statement.text.rstrip("*").endswith(":"),
    }, nearest


def _typed(statement: Statement, findings: Findings, evidence: Evidence) -> dict[str, float]:
    wrong = [m for m in findings.mentions if m.switch.state is not m.is_affirmed]
    is_hearsay = fields.is_hearsay(statement)
    return {
        "missing_values": sum(fault in _COUNTED for fault in findings.faults),
        "missing_times": findings.faults.count(reasons.TIME),
        "found_values": findings.found_values,
        "derived_numbers": findings.derived_numbers,
        "missing_names": findings.faults.count(reasons.NAME),
        "wrong_days": findings.wrong_days or 0,
        "right_days": findings.wrong_days == 0,
        "has_wrong_day": bool(findings.wrong_days),
        "unclear_day": fields.names_unclear_day(statement, evidence.hours),
        "is_hearsay": is_hearsay,
        "asserts_wrong_switch": bool(wrong) and not is_hearsay,
        "has_wrong_switch": bool(wrong),
        "switches_wrong": len(wrong),
        "whole_switches_wrong": sum(m.is_whole for m in wrong),
        "switches_agreed": len(findings.mentions) - len(wrong),
        "false_affirmed": sum(m.switch.state is False for m in wrong),
        "true_denied": sum(m.switch.state is True for m in wrong),
        "null_affirmed": sum(m.switch.state is None and m.is_affirmed for m in wrong),
        "null_denied": sum(m.switch.state is None and not m.is_affirmed for m in wrong),
        # A review may well say what a field leaves out.
        "switches_unbacked": sum(not m.switch.words <= evidence.stated for m in wrong),
    }


def measure(case: Case, rarity: Mapping[str, float]) -> Measurement:
    spans = split_claims(case.response)
    in_english = is_english(case.response, rarity)
    if not spans:
        return Measurement([], in_english)
    evidence = Evidence(case)
    statements = [Statement.of(case.response[a:b], is_english=in_english) for a, b in spans]
    checker = Checker(evidence, statements, in_english)
    words = [word for statement in statements for word in statement.words]
    distinct = set(words)
    claims = []
    all_unknown: set[str] = set()
    for (start, end), statement in zip(spans, statements, strict=True):
        findings = checker.check(statement)
        unknown = statement.distinct - evidence.words - findings.confirmed
        all_unknown |= unknown
        features, nearest = _wording(statement, unknown, findings.settled, evidence, rarity)
        features.update(_typed(statement, findings, evidence))
        # What is put in somebody's mouth should be in their words.
        features["novel_hearsay"] = features["is_hearsay"] * features["novel_weight"]
        features["recombined_hearsay"] = features["is_hearsay"] * features["recombined_weight"]
        text, source = (nearest.text, evidence.source_of.get(nearest)) if nearest else ("", None)
        claims.append(Measured(start, end, findings, features, sorted(unknown), text, source))
    whole = {
        "claims": len(claims),
        "all_words": len(words),
        "all_novel_share": len(all_unknown) / (len(distinct) or 1),
        "all_novel_words": len(all_unknown),
        "all_triple_share": sum(c.features["triple_share"] for c in claims) / len(claims),
        "all_nearest_cover": sum(c.features["nearest_cover"] for c in claims) / len(claims),
        "has_records": float(evidence.has_records),
    }
    shares = [0.0, *(claim.features["novel_weight_share"] for claim in claims), 0.0]
    for at, claim in enumerate(claims):
        claim.features.update(
            whole,
            evidence_words=len(evidence.words),
            position=(at + 1) / len(claims),
            novel_before=shares[at],
            novel_after=shares[at + 2],
        )
    return Measurement(claims, in_english)
