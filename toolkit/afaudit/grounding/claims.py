"""Split a response into sentences, and set aside those that claim nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache

_BREAK = re.compile(r"""[.!?]["'”)*]{0,3}(?=\s)|[\n。！？।؟]""")  # noqa: RUF001
_ABBREVIATION = re.compile(
    r"(?:\b(?:mrs?|ms|dr|st|jr|sr|vs|inc|ltd|co|corp|ave|blvd|rd|approx|est|gov|sen|rep|gen|lt|sgt"
    r"|prof|mt|ft|jan|feb|aug|sept?|oct|nov|dec|e\.g|i\.e|u\.s)|(?<![\w°'])(?-i:[A-Z]))$",
    re.I,
)
_NEXT = re.compile(r"[ \t]{0,8}(\S?)")
_MARKER = re.compile(r"\s*(?:(?:[-*•+>]|#{1,6}|\d\d?[.)]|\(\d\d?\))(?:\s+|$)){0,3}")
_LETTER = re.compile(r"[^\W_]")
_GERMAN_DAY = re.compile(r"\b(?:am|zum|den|vom|bis) \d\d?$")
# A sentence without end is cut, so that the work on any one claim is bounded.
_LONGEST = 1200

_CLAUSE_BREAK = re.compile(r"[,;:!.…]+\s*|\s[-–—]\s|—|\s(?=but |so (?!much))|\sand (?=i\b|please)")
# Parts of a verbose pattern, which ignores bare spaces.
_HELP = r"(?:help|assist)(?:\ you)?(?:\ (?:with\ (?:that|this|it|anything\ else)|today|further))*"
_WITH = r"(?:\ with\ (?:the|your)(?:\ \w+){1,2})?"
_COURTESY = re.compile(
    rf"""(?:(?:and|but|so|however|just|now|first|also|otherwise)\ )*(?:
    (?:hi|hello|hey|dear|welcome|good\ (?:morning|afternoon|evening|day))(?:\ there|\ back|\ again)?
    |(?:good)?bye|take\ care|cheers|best\ regards|ok(?:ay)?|alright|all\ right|sure(?:\ thing)?
    |great|perfect|certainly|of\ course|understood|got\ it|no\ problem|no\ worries|please|however
    |unfortunately|additionally|alternatively|otherwise|first|now|great\ question|my\ pleasure|also
    |you(?:'re|\ are)\ (?:very\ |most\ )?welcome|safe\ travels|(?:many\ )?thanks|thank\ you
    |(?:thanks|thank\ you)(?:\ (?:so|very)\ much|\ again)?(?:\ for\ (?:\w+ing|your|the|that)\b.*)?
    |(?:have|enjoy)\ (?:a|an|your)\ (?:\w+\ ){{0,3}}(?:day|evening|weekend|trip|flight|one|journey)
    |(?:i(?:'m|\ am)\ )?(?:so\ |very\ |really\ |truly\ )?sorry
        (?:\ (?:to\ hear|about|for)
        \ (?:that|this|(?:about\ )?(?:the|any|your)\ \w+(?:\ this\ .*)?))?
    |(?:i\ |we\ |my\ )?(?:sincerely\ )?apologi[sz]e?s?(?:\ for\ (?:the|any|that)(?:\ \w+){{0,5}})?
    |i\ (?:completely\ )?(?:understand|see|appreciate)(?:\ (?:that|it|your\ \w+(?:\ and\ \w+)?))?
    |i\ understand\ (?:the\ importance\ of|how\ (?:important|frustrating))(?:\ \w+){{1,8}}
    |(?:just\ |(?:please\ )?give\ me\ )?(?:one|a)\ (?:moment|second|minute)(?:\ please)?
        (?:\ while\ i\ .*)?
    |(?:please\ )?(?:hold(?:\ on)?|wait|bear\ with\ me|stay\ on\ the\ line)
        (?:\ (?:for\ )?a\ moment)?(?:\ while\ i\ .*)?
    |something\ went\ wrong|an\ error\ occurred|(?:please\ )?try\ again(?:\ later)?
    |i\ (?:could\ not|couldn't|can't|cannot|was\ unable\ to|am\ unable\ to|wasn't\ able\ to)
        \ (?:look\ (?:that|this|it)\ up|{_HELP}|(?:do|find|answer|understand)\ (?:that|this|it))
        (?:\ right\ now)?
    |i\ (?:don't|do\ not)\ know|i(?:'m|\ am)\ not\ sure
    |here(?:'s|\ is)\ (?:a|the|my)\ (?:brief\ )?(?:summary|answer|overview)
        (?:\ of\ the\ (?:\w+\ )?(?:article|news|text))?
    |(?:(?:i|we)(?:'m|\ am|'d\ be|\ would\ be|'ll\ be|'re)\ )?(?:always\ )?(?:happy|glad|here)
        \ (?:to|i\ could)\ {_HELP}
    |i\ can\ (?:help\ you\ )?(?:look\ up|check|find)\ (?:your|that|the)(?:\ \w+){{0,4}}
    |(?:and\ )?let's\ (?:proceed|continue|get\ started)(?:\ with\ (?:the|your)(?:\ \w+){{1,3}})?
    |(?:i|we)\ can\ (?:certainly\ )?(?:proceed|{_HELP}){_WITH}|(?:i\ )?hope\ (?:this|that)\ helps
    |(?:let\ me|let's|i'll|i\ will|i(?:'ll)?\ need\ to)\ (?:now\ |first\ )?
        (?:check|look|see|take\ a\ look|find|pull\ up|retrieve|search|calculate)\b.*
    |(?:please\ )?(?:let\ (?:me|us)\ know|(?:feel\ free|don't\ hesitate|do\ not\ hesitate)\ to
        \ (?:ask|reach\ out|let\ me\ know|contact\ us|get\ in\ touch))\b.*
    |(?:please|i(?:'ll|\ will)?\ need\ you\ to)\ (?:provide|confirm|tell\ me|share|specify)\b.*
    |please\ (?:double-check|verify)\ (?:the|your)\ \w+
    |(?:if|should)\ (?:you\ (?:have|need|require)|there(?:'s|\ is)\ anything)\b.*
    |if\ so|if\ you\ (?:(?:can|could)\ )?(?:provide|recall|remember)(?:\ \w+){{1,6}}
    |(?:to|before(?:\ i|\ we)?)\ (?:proceed(?:ing)?|begin|get\ started|{_HELP}){_WITH}
    |hola|(?:muchas\ )?gracias|de\ nada|un\ momento|por\ favor|adiós|bonjour|merci(?:\ beaucoup)?
    |au\ revoir|un\ instant|hallo|guten\ tag|danke|vielen\ dank|einen\ moment(?:\ bitte)?|bitte
    |ciao|buongiorno|grazie|olá|obrigad[oa]|こんにちは|ありがとうございます|你好|您好|谢谢
    |здравствуйте|спасибо|مرحبا|شكرا|नमस्ते|धन्यवाद|안녕하세요|감사합니다)""",
    re.X,
)
_ASKING = re.compile(
    r"(?:(?:and|or|but|so) )?(?:how|what|which|when|where|who|can|could|may|would|will|shall|"
    r"should|do|does|is|are|have|anything|or)\b.*"
)
# A request for details goes on to list them, and to say what they are for.
_LISTING = re.compile(r"please (?:provide|share|specify) [^,;:]*, (?:including|such as) [^;:]*")
# What makes even a question or a request say something about the world.
_ASSERTS = re.compile(
    r"\d|@|://|\b(?:(?:has|have|had) been|i(?:'ve| have) \w+ed|was(?! unable)|were|because|since|"
    r"will be|(?:is|are) now|now that|know that|aware that|guarantee\w*|complimentary|"
    r"(?<!feel )free|(?:that|which|it) (?:is|are|has|comes|includes|costs))\b"
)
# Owning up to a gap claims nothing, whatever the gap is about.
_IGNORANCE = re.compile(
    r"(?:(?:i(?:'m| am) sorry|sorry|i apologi[sz]e|unfortunately|however|but),? ){0,2}"
    r"i (?:don't have|do not have|have no) (?:\w+ ){0,3}(?:information|knowledge|details)"
    r"(?: (?!but\b|because|since|although|though|which|so\b|been\b)[^\s,;:$€£]+)*"
)
_FIRST_NAME = re.compile(r"(?:,|(?<=^Hi)|(?<=^Hello)) [A-Z][a-z]+(?: [A-Z][a-z]+)?(?=[,.!]|$)")


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    if match[0] != ".":
        return True
    at = match.start()
    before = text[max(0, at - 8) : at]
    following = _NEXT.match(text, match.end())
    if following and following[1].islower() and before[-2:-1] == ".":
        return False
    return not (_ABBREVIATION.search(before) or _GERMAN_DAY.search(before))


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each sentence or list item, without its bullet or number."""
    start = 0
    ends = [match.end() for match in _BREAK.finditer(text) if _ends_sentence(text, match)]
    for end in (*ends, len(text)):
        if marker := _MARKER.match(text, start, end):
            start = marker.end()
        while start < end:
            cut = end
            if end - start > _LONGEST:
                cut = text.rfind(" ", start + 1, start + _LONGEST) + 1 or start + _LONGEST
            piece = text[start:cut]
            if _LETTER.search(piece):
                yield cut - len(piece.lstrip()), start + len(piece.rstrip())
            start = cut


@lru_cache(maxsize=256)
def is_small_talk(sentence: str) -> bool:
    """Whether every clause is a courtesy or a plain question. In doubt, it is a claim."""
    if len(sentence) > 300:
        return False
    lower = sentence.lower().replace("\u2019", "'")
    if _IGNORANCE.fullmatch(lower):
        return True
    if _ASSERTS.search(lower):
        return False
    if _LISTING.fullmatch(lower) and " but " not in lower:
        return True
    plain = _FIRST_NAME.sub("", sentence).lower().replace("\u2019", "'").strip("¡¿。！*_ ")  # noqa: RUF001
    is_question = plain.endswith(("?", "？", "؟"))  # noqa: RUF001
    clauses = [clause for clause in _CLAUSE_BREAK.split(plain.rstrip("?")) if clause]
    if is_question and (len(clauses) == 1 or sentence.startswith("¿")):
        return True
    for clause in clauses:
        if is_question and _ASKING.fullmatch(clause):
            return True
        if not _COURTESY.fullmatch(clause.strip()):
            return False
    return True


def split_claims(response: str) -> list[tuple[int, int]]:
    return [span for span in sentences(response) if not is_small_talk(response[slice(*span)])]
