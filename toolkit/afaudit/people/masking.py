"""Takes addresses, numbers and record ids out of a text."""

import re

from afaudit.people import emails
from afaudit.people.text import plain

# Letters of scripts that put no space between words must not count as part of a number.
_WORD = r"[A-Za-z\d_]"
_SPOKEN = re.compile(r"[\w.+'-]+(?: dot \w+)* (?i:at) [\w-]+(?:\.[a-z][\w-]+| (?i:dot) [\w-]+)+")
_MASKS = (
    (
        re.compile(r"(?i)\b(?:https?://|www\.|[a-z\d][a-z\d.-]{0,80}\.[a-z]{2,}[/?](?=\S))\S+"),
        "[link]",
    ),
    (re.compile(r"[\w.+'%-]+ ?@ ?[\w-]+(?:\.| dot )[\w.-]+|[\w.+'%-]*@[\w.-]+"), "[email]"),
    (
        re.compile(
            rf"(?<!{_WORD})(?=[A-Za-z]*\d)(?:[A-Za-z\d]{{3}}){{5,6}}(?!{_WORD})(?<![0-9]{{15}})"
        ),
        "[id]",
    ),
    (
        re.compile(rf"[+(]*{_WORD}*\d{_WORD}*(?:(?:[-./:]|[ ,()-]+(?={_WORD}*\d)){_WORD}+)*"),
        "[number]",
    ),
)


def masked(text: str) -> str:
    """Names, streets and numbers that are spelled in words stay."""
    text = _SPOKEN.sub("[email]", emails.unbracketed(plain(text)))
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return text
