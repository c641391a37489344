"""Text without the escapes and typography that would hide an identifier."""

import html
import re
import unicodedata
from urllib.parse import unquote

import regex

# A payload can be JSON within JSON, inside a link.
DEEPEST_ESCAPE = 3
_BACKSLASHED = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|([nrt])|([^\w\s]|_))")
# Only what decodes as UTF-8, so that `100%bea@` keeps its letters.
_PERCENT = re.compile(r"(?i)%[02-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f])+")
_FORM_SPACE = re.compile(r"(?<=\w)\+(?=%|\d++(?!\w*(?:@|%40)))")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
# Footnote marks and circled numbers, which would otherwise become digits.
_ORNAMENT = regex.compile(r"[\p{No}\N{TRADE MARK SIGN}]")
# Japanese also parts digits with its middle dot and its long-vowel mark.
_DASH = regex.compile(r"[\p{Pd}\N{MINUS SIGN}]|(?<=\d)[\u30fb\u30fc](?=\d)")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def plain(text: str) -> str:
    for _ in range(DEEPEST_ESCAPE):
        before = text
        text = _BACKSLASHED.sub(_unescaped, html.unescape(text))
        if "%" in text:
            text = _PERCENT.sub(lambda found: unquote(found[0]), _FORM_SPACE.sub(" ", text))
        if text == before:
            break
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", _ORNAMENT.sub(" ", _INVISIBLE.sub("", text)))
    # A long dash parts words, where a short one may join them.
    text = text.replace("\N{EM DASH}", "--").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _OTHER_DIGIT.sub(lambda found: str(int(found[0])), _DASH.sub("-", text))


def _unescaped(found: re.Match[str]) -> str:
    return chr(int(found[1], 16)) if found[1] else found[3] or "\n"
