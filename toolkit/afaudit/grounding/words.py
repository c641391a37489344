"""Words: their stems, which ones carry meaning, which are names, and whether they are English."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CAPITALISED = re.compile(r"(?<![\w@'])[A-ZÀ-Þ][^\W\d_]+(?![\w@])")
_ENDINGS = (
    *("ations", "ation", "ments", "ment", "ingly", "ings", "ing", "edly", "ied", "ies", "ed"),
    *("ions", "ion", "ally", "ly", "ers", "er", "es", "al", "s", "e", "y"),
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        """paid:pay sent:send said:say made:make took:take taken:take gave:give given:give
        found:find told:tell bought:buy sold:sell won:win lost:lose held:hold began:begin
        went:go gone:go came:come got:get saw:see seen:see wrote:write written:write built:build
        children:child men:man women:woman died:die death:die dead:die led:lead met:meet
        known:know knew:know shown:show spent:spend kept:keep felt:feel brought:bring
        one:1 two:2 three:3 four:4 five:5 six:6 seven:7 eight:8 nine:9 ten:10 eleven:11 twelve:12
        thirteen:13 fourteen:14 fifteen:15 sixteen:16 seventeen:17 eighteen:18 nineteen:19
        twenty:20 thirty:30 forty:40 fifty:50 sixty:60 seventy:70 eighty:80 ninety:90"""
    )
)
_FUNCTION_WORDS = word_set(
    """a an the and or but if of at by for with about to from in on as into than then so that this
    these those there here it its is are was were be been being am do does did have has had having
    will would can could should may might must shall i me my we us our you your he him his she her
    they them their who whom whose which what when where why how also such some any each both
    other very just too s t d ll m re ve not no nor up out while don doesn didn isn
    aren wasn weren hasn haven couldn wouldn shouldn e g"""
)
# Function words of other languages in Latin script that are not English words as well.
_FOREIGN_WORDS = word_set(
    """el los las del una es está su sus por para con que y de la en un le les des est et vous
    votre une du au été sera pour avec sur der das und ist ihr ihre sie wird wurde nicht mit von
    für ein eine ich il di che è suo sua per sono della stato o seu foi não em uma você com
    het een uw van wordt niet zijn och är din att på og er til jest się nie na został bir ve için
    yang dan anda của và là bạn hola gracias bonjour merci hallo danke ciao grazie olá obrigado"""
) - {"ve", "per", "o", "com"}
# Addresses in records abbreviate what replies spell out.
REGIONS = dict(
    pair.split(":")
    for pair in word_set(
        """AL:Alabama AK:Alaska AZ:Arizona AR:Arkansas CA:California CO:Colorado CT:Connecticut
        DE:Delaware FL:Florida GA:Georgia HI:Hawaii ID:Idaho IL:Illinois IN:Indiana IA:Iowa
        KS:Kansas KY:Kentucky LA:Louisiana ME:Maine MD:Maryland MA:Massachusetts MI:Michigan
        MN:Minnesota MS:Mississippi MO:Missouri MT:Montana NE:Nebraska NV:Nevada NH:New_Hampshire
        NJ:New_Jersey NM:New_Mexico NY:New_York NC:North_Carolina ND:North_Dakota OH:Ohio
        OK:Oklahoma OR:Oregon PA:Pennsylvania RI:Rhode_Island SC:South_Carolina SD:South_Dakota
        TN:Tennessee TX:Texas UT:Utah VT:Vermont VA:Virginia WA:Washington WV:West_Virginia
        WI:Wisconsin WY:Wyoming US:United_States USA:United_States UK:United_Kingdom"""
    )
)
NEGATIONS = word_set("no not never none nor neither without cannot t non lack lacks lacking unable")


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The common part of a lower-case word's forms, or "" for a function word."""
    if word in _FUNCTION_WORDS:
        return ""
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if c.isalnum())
    word = _IRREGULAR.get(word, word)
    for _ in range(2):
        for ending in _ENDINGS:
            shortest = 4 if ending in ("ally", "ers", "er", "al", "e") else 3
            if word.endswith(ending) and len(word) - len(ending) >= shortest:
                word = word.removesuffix(ending)
                break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


def tokens(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("wi-fi", "wifi"))


def stems(text: str) -> list[str]:
    return list(filter(None, map(stem, tokens(text))))


def stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def key_words(key: str) -> list[str]:
    """Split `deliveryDate` or `delivery_date` into "delivery" and "date"."""
    return tokens(_CAMEL_JOINT.sub(" ", key))


def names(sentence: str) -> list[str]:
    """Return the stems of words that are capitalised other than by position."""
    found = []
    for match in _CAPITALISED.finditer(sentence):
        word, start = match[0], match.start()
        before = sentence[max(0, start - 6) : start].rstrip(" *\"'(")
        is_label = start < 32 and ":" in sentence[match.end() : 48]
        if (word.isupper() or (before and before[-1] not in ".!?-")) and not is_label:
            found.append(stem(word.lower()))
    return list(filter(None, found))


def is_english(text: str, vocabulary: Container[str]) -> bool:
    words = [word for word in tokens(text[:2000]) if not word.isdigit()]
    if not text.isascii():
        letters = "".join(words)
        if sum(letter > "\u024f" for letter in letters) > 0.3 * len(letters):
            return False
    english = sum(len(word) > 2 for word in words if word in _FUNCTION_WORDS)
    foreign = sum(word in _FOREIGN_WORDS for word in words)
    if english > foreign:
        return True
    known = sum(not stem(word) or stem(word) in vocabulary for word in words)
    if foreign:
        return foreign < 2 + english and known > 0.6 * len(words)
    return len(words) < 4 or known > 0.3 * len(words)
