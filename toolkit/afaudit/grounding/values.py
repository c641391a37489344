"""Amounts, numbers, dates, times and ids in text, across their ordinary spellings."""

import re
import unicodedata
from collections.abc import Hashable
from typing import Literal, NamedTuple

type Kind = Literal["amount", "number", "date", "time", "id", "link"]


class Value(NamedTuple):
    kind: Kind
    start: int
    end: int
    # What it may mean. A number is a float, an id a string, a time ("time", minutes), and a
    # date (year, month, day), with a year of 0 when none is written.
    readings: tuple[Hashable, ...]
    # What else it vouches for as evidence: a date gives its year, and an id its digits.
    implies: tuple[Hashable, ...] = ()
    # The unit of a number's last written digit: 100,000 for "1.2 million".
    step: float = 0.0


_MONTH_NAMES = (
    "january jan enero janvier januar gennaio janeiro januari jänner",
    "february feb febrero février februar febbraio fevereiro februari",
    "march mar marzo mars märz março maart",
    "april apr abril avril aprile",
    "may mayo mai maggio maio mei",
    "june jun junio juin juni giugno junho",
    "july jul julio juillet juli luglio julho",
    "august aug agosto août augustus",
    "september sep sept septiembre septembre settembre setembro",
    "october oct octubre octobre oktober ottobre outubro",
    "november nov noviembre novembre novembro",
    "december dec diciembre décembre dezember dicembre dezembro",
)
_MONTHS = {name: at + 1 for at, names in enumerate(_MONTH_NAMES) for name in names.split()}
_SCALES = {
    **dict.fromkeys(("k", "thousand", "千"), 1e3),
    **dict.fromkeys(("m", "mn", "million", "millions", "millionen", "millones"), 1e6),
    **dict.fromkeys(("b", "bn", "billion"), 1e9),
    **{"trillion": 1e12, "万": 1e4, "lakh": 1e5, "crore": 1e7},
}
_MONTH = "|".join(sorted(_MONTHS, key=len, reverse=True))
_CURRENCY = r"[$€£¥₹₩₽₺₪]|usd|eur|gbp|cad|aud|chf|jpy|inr|brl|mxn|sek|pln"
_YEAR = r"(?:,? (?:de )?(?P<{}>(?:19|20)\d\d)(?!\d))?"
_MERIDIEM = r"[ \u202f]?(?P<{}>[ap])\.?m(?![a-z])"

_DIGIT = re.compile(r"[0-9]")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d|[٫٬．，：]")  # noqa: RUF001
_TOKEN_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
_LINK = re.compile(
    r"https?://[^\s<>\"')\]]+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+", re.A
)
_CODE = re.compile(r"\w+(?:-(?=[A-Z]{0,8}\d)\w+)*", re.A)
_MONTH_BEFORE = re.compile(rf"\b({_MONTH})\.? (?:the )?$", re.I)
_DAY = re.compile(r"(\d\d?)(?:st|nd|rd|th)?(?![\d:]|[.,]\d\d?\b)" + _YEAR.format("year"))
_CURRENCY_BEFORE = re.compile(rf"(?:{_CURRENCY})[ \u00a0]?-?$", re.I)
_AT_DIGIT = re.compile(
    rf"""(?P<iso>(?P<y>\d{{4}})[-/.年년][ ]?(?P<m>\d\d?)[-/.月월][ ]?(?P<d>\d\d?)(?!\d)T?)
    |(?P<slashed>(?P<a>\d\d?)(?P<cut>[-/.])(?P<b>\d\d?)(?P=cut)(?P<c>(?:19|20)\d\d|(?<=/)\d\d)(?!\d))
    |(?P<asian>(?P<am>\d\d?)[月월][ ]?(?P<ad>\d\d?)[日일])
    |(?P<worded>(?P<wd>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:of[ ]|de[ ])?(?P<wm>{_MONTH})\b
        {_YEAR.format("wy").replace(" ", "[ ]")})
    |(?P<clock>(?P<h>[0-2]?\d)(?:[:h]|\.(?=\d\d[ ]?[ap]\.?m\b))(?P<min>[0-5]?\d)(?!\d)
        (?::\d\d?(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d(?![:\d]))?)?(?:{_MERIDIEM.format("half")})?)
    |(?P<hour>(?P<hh>[01]?\d){_MERIDIEM.format("hhalf")})
    |(?P<phone>\d{{3}}(?:\)[ ]?|[-.])\d{{3}}[-.]\d{{4}}(?!\d))
    |(?P<number>(?P<digits>\d{{1,3}}(?:[\u00a0\u202f']\d{{3}}){{1,6}}(?:[.,]\d+)?(?!\d)
        |\d{{1,3}}(?:[ ]\d{{3}}){{1,6}}(?:,\d\d(?!\d)|(?=[ ]?(?:€|₽|zł|kr\b|руб)))
        |\d+(?:[.,]\d+){{0,6}})
        (?:[ ]?(?P<scale>thousand|million(?:s|en)?|millones|[bt]r?illion|lakh|crore|[万千]|bn\b)
            |(?P<letter>[kmb]|mn)\b)?
        (?P<unit>[ \u00a0]?(?:(?:{_CURRENCY})(?![a-z\d])|(?:dollars?|euros?|dólares|zł|kr|yen)\b
            |руб|[円元원]|ريال|درهم|रुपये)|[ ]?(?:%|percent))?)""",  # noqa: RUF001
    re.I | re.X,
)
_WITH_UNIT = re.compile(r"\d{1,4}[A-Za-z]{1,2}|\d+(?:[a-z]+|[kmGM][A-Za-z]{1,2}|x\d+\w*|USD|EUR)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(?:[.,]\d{3})+")


def number_readings(digits: str, *, is_english: bool = True) -> list[tuple[float, float]]:
    """Each number that the digits may mean, with the unit of its last digit."""
    digits = re.sub(r"[ \u00a0\u202f']", "", digits) if not digits.isdigit() else digits
    cut = max(digits.rfind("."), digits.rfind(","))
    if len(digits) > 40:
        return []
    if cut < 0:
        return [(float(digits), 1.0)]
    whole, fraction = digits[:cut].replace(",", "").replace(".", ""), digits[cut + 1 :]
    decimal = (float(f"{whole}.{fraction}"), 10.0 ** -len(fraction))
    grouped = (float(whole + fraction), 1.0)
    if digits[cut] in digits[:cut]:
        return [grouped] if _GROUPED.fullmatch(digits) else []
    if len(whole) < cut or not _GROUPED.fullmatch(digits):
        return [decimal]
    if is_english:
        return [grouped] if digits[cut] == "," else [decimal]
    return [grouped, decimal]


def _plain_digit(match: re.Match[str]) -> str:
    marks = {"٫": ".", "٬": ",", "．": ".", "，": ",", "：": ":"}  # noqa: RUF001
    return marks.get(match[0]) or str(unicodedata.digit(match[0]))


def _date(start: int, end: int, year: str | None, *month_days: tuple[int, int]) -> Value | None:
    full_year = int(year or 0) + (2000 if year and len(year) == 2 else 0)
    days = [(month, day) for month, day in month_days if 1 <= month <= 12 and 1 <= day <= 31]
    if not days:
        return None
    readings = tuple((full_year, *day) for day in days)
    implies: tuple[Hashable, ...] = (*((0, *day) for day in days), float(full_year))
    return Value("date", start, end, readings, implies if year else (("yearless", *days[0]),))


def _time(start: int, end: int, hour: int, minute: int, half: str | None) -> Value:
    if half and hour <= 12:
        hours = [hour % 12 + (12 if half.lower() == "p" else 0)]
    else:
        hours = [hour % 24, hour + 12] if 0 < hour < 12 else [hour % 24]
    readings = tuple(("time", h * 60 + minute) for h in hours)
    return Value("time", start, end, readings, (float(hour),))


def _code(start: int, code: str) -> Value:
    runs = re.findall(r"\d+", code[:80])
    # People quote a card or an account by its last digits.
    implies = (*map(float, runs), *runs, *(float(run[-4:]) for run in runs[-1:]))
    plain = code.lower().replace("-", "").replace("_", "")
    is_id = len(plain) >= 5 and not _WITH_UNIT.fullmatch(code)
    if is_id and (sum(map(len, runs)) >= 3 or (code.isupper() and "-" not in code)):
        return Value("id", start, start + len(code), (plain,), implies)
    return Value("number", start, start + len(code), (plain, *implies[:1]), implies)


def _number(text: str, match: re.Match[str], is_english: bool) -> Value:
    start, end = match.span()
    digits, unit = match["digits"], (match["unit"] or "").strip().lower()
    is_percent = unit in ("%", "percent")
    is_amount = bool(unit and not is_percent) or bool(
        _CURRENCY_BEFORE.search(text, max(0, start - 5), start)
    )
    if not is_amount and digits.isdigit():
        code = _CODE.match(text, start)
        if code and len(code[0]) >= 5 and (value := _code(start, code[0])).kind == "id":
            if code[0].isdigit() and end == code.end():
                return value._replace(readings=(digits, float(digits[:40])))
            is_range = re.fullmatch(r"\d{1,4}-\d{1,4}[A-Za-z]*", code[0])
            if not is_range and not code[0].isdigit():
                return value
    found = number_readings(digits, is_english=is_english)
    if not found:
        parts = tuple(float(part[:40]) for part in re.findall(r"\d+", digits))
        return Value("number", start, end, (digits, *parts[:1]), parts)
    scale = _SCALES.get((match["scale"] or match["letter"] or "").lower(), 1.0)
    readings = [round(number * scale, 6) for number, _ in found]
    if match["letter"] and not is_amount:
        readings.append(found[0][0])
    if is_percent:
        readings.append(round(readings[0] / 100, 6))
    kind: Kind = "amount" if is_amount else "number"
    return Value(kind, start, end, tuple(readings), (found[0][0],), found[0][1] * scale)


def _read(text: str, at: int, is_english: bool) -> Value | None:
    """The value that begins with the digit at this position."""
    match = _AT_DIGIT.match(text, at)
    if match is None:
        return None
    end = match.end()
    match match.lastgroup:
        case "iso":
            return _date(at, end, match["y"], (int(match["m"]), int(match["d"])))
        case "slashed":
            first, second = int(match["a"]), int(match["b"])
            return _date(at, end, match["c"], (first, second), (second, first))
        case "asian":
            return _date(at, end, None, (int(match["am"]), int(match["ad"])))
        case "worded":
            month = _MONTHS.get(match["wm"].lower(), 0)
            if is_english and match["wm"] in ("may", "mar", "march"):
                return Value("number", at, match.end("wd"), (float(match["wd"]),), (), 1.0)
            return _date(at, end, match["wy"], (month, int(match["wd"])))
        case "clock":
            return _time(at, end, int(match["h"]), int(match["min"]), match["half"])
        case "hour":
            return _time(at, end, int(match["hh"]), 0, match["hhalf"])
        case "phone":
            return _code(at, re.sub(r"\D", "-", match[0]))
    if len(match["digits"]) < 10 and (before := _MONTH_BEFORE.search(text, max(0, at - 16), at)):
        day, month = _DAY.match(text, at), _MONTHS.get(before[1].lower(), 0)
        if day and (value := _date(at, day.end(), day["year"], (month, int(day[1])))):
            return value
    return _number(text, match, is_english)


def find_values(text: str, *, is_english: bool = True) -> list[Value]:
    """The values in the text, in order and without overlap."""
    if not text.isascii():
        text = _OTHER_DIGIT.sub(_plain_digit, text)
    values = []
    if "@" in text or "://" in text:
        for link in _LINK.finditer(text):
            address = link[0].rstrip(".,;:!?*/")
            plain = address.lower().split("://")[-1].removeprefix("www.")
            implies = (plain.partition("?")[0].partition("#")[0], plain.partition("/")[0])
            values.append(
                Value("link", link.start(), link.start() + len(address), (plain,), implies)
            )
        text = _LINK.sub(lambda link: " " * len(link[0]), text)
    done = 0
    while digit := _DIGIT.search(text, done):
        at = digit.start()
        lead = text[max(done, at - 40) : at]
        if lead[-1:] == "-" and lead[-2:-1].isupper() and lead[-3:-1].isupper():
            lead = lead[:-1] + "_"
        start = at - len(lead) + len(lead.rstrip(_TOKEN_CHARACTERS))
        is_code = start < at and not _CURRENCY_BEFORE.match(text, start, at)
        if is_code and (code := _CODE.match(text, start)) and code.end() > at:
            value: Value | None = _code(start, code[0])
        else:
            value = _read(text, at, is_english)
        if value:
            values.append(value)
        done = value.end if value else at + 1
    return sorted(values, key=lambda value: value.start)
