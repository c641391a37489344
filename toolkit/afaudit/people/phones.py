"""Phone numbers. Google's numbering plans say how else a number is written."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat

from afaudit.people.forms import Mention, Person, doubted

# With fewer digits and no country code, a number is as likely to be an order's.
TELLING_DIGITS = 9
FEWEST_DIGITS, MOST_DIGITS = 7, 18
_RUN = re.compile(r"[0-9](?:(?:(?!\. )[ ()./-]){0,3}[0-9]){6,}")
_GIVEN = re.compile(r"(?i)(?:tel:)? *(\(?\+)?([\d ()./-]+?)(?: *(?:x|ext\.?) *(\d+))?")
_EXTENSION = re.compile(r"(?i),? *(?:x|ext\.?) *(\d+)")
_NORTH_AMERICAN = re.compile(r"(1\D+)?\(?[2-9]\d\d\D+\d{3}\D\d{4}")
_PLUS_BEFORE = re.compile(r"\+[ (]{0,2}\Z")
# Letters that touch a number make it a reference, unless they label it. So do a few words.
_REFERENCE_BEFORE = re.compile(
    r"(?i)([a-z](?<!tel)(?<!fax)(?<!phone)(?<!cell)(?<!mobile)([_-]| ?# ?)?"
    r"|(order|invoice|case|tracking|ref):? )\Z"
)
_REFERENCE_AFTER = re.compile(r"(?i)(?!(?:x|ext)\b|(?:x|ext)\d)[a-z]")


def person(text: str) -> Person | None:
    if not (given := _GIVEN.fullmatch(text)):
        return None
    line = _owner(given[2], has_plus=bool(given[1]))
    if not line or not given[3]:
        return line
    # Colleagues share the line, so only the extension makes a mention certain.
    return Person(line.clue, {f"{form}x{given[3]}" for form in line.certain(set())}, line.forms)


def _owner(text: str, *, has_plus: bool) -> Person | None:
    digits = "".join(_groups(text))
    if has_plus or digits.startswith("00"):
        number = _parsed(f"+{digits.removeprefix('00')}")
        if not number or phonenumbers.is_possible_number_with_reason(number):
            return None
        return Person(
            digits[-FEWEST_DIGITS:], _at_home(number) | _from_abroad(number), _shortened(number)
        )
    if len(digits) < TELLING_DIGITS:
        return None
    numbers = _readings(text, digits)
    similar = {f"nsn:{_significant(number)}" for number in numbers} | {f"nsn:{digits}"}
    sure = {f"tel:{digits}", f"tel:{' '.join(_groups(text))}"}
    if len(numbers) == 1:
        sure |= _at_home(numbers[0])
        similar |= _shortened(numbers[0])
    return Person(digits[-FEWEST_DIGITS:], sure, similar, list(map(_from_abroad, numbers)))


def _readings(text: str, digits: str) -> list[PhoneNumber]:
    """The numbers that one without a country code can be. A North American one is taken as such."""
    number = _parsed(text, "US")
    if number and (phonenumbers.is_valid_number(number) or _NORTH_AMERICAN.fullmatch(text)):
        return [number]
    numbers = {
        _international(number): number
        for region in sorted(phonenumbers.SUPPORTED_REGIONS)
        if (number := _parsed(text, region))
        and phonenumbers.is_valid_number(number)
        and (
            digits == _significant(number)
            or f"tel:{digits}" in _at_home(number) | _from_abroad(number)
        )
    }
    return list(numbers.values())


def _at_home(number: PhoneNumber) -> set[str]:
    groups = _groups(phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL))
    digits = "".join(groups)
    grouped = f"tel:{' '.join(groups)}"
    return {grouped, f"tel:{digits}"} if len(digits) >= TELLING_DIGITS else {grouped}


def _from_abroad(number: PhoneNumber) -> set[str]:
    groups = _groups(phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL))
    digits = "".join(groups)
    dialled = (digits, " ".join(groups), f"00{digits}", f"011{digits}")
    return {_international(number), *(f"tel:{form}" for form in dialled)}


def _shortened(number: PhoneNumber) -> set[str]:
    """Without its trunk prefix or area code, or with another prefix after its country code."""
    digits = _significant(number)
    groups = _groups(phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL))
    ends = (f"tel:{' '.join(groups[start:])}" for start in range(1, len(groups) - 1))
    return {f"tel:{digits}", f"+{number.country_code}..{digits[-TELLING_DIGITS:]}", *ends}


def mentions(text: str) -> Iterator[Mention]:
    for found in _RUN.finditer(text):
        start, end = found.span()
        before = text[max(start - 10, 0) : start]
        has_plus = bool(_PLUS_BEFORE.search(before))
        written = before[len(before.rstrip("+(")) :] + found[0]
        is_start_free = not _REFERENCE_BEFORE.search(before)
        is_end_free = not _REFERENCE_AFTER.match(text, end)
        for form in _forms(found[0], has_plus, is_start_free, is_end_free):
            yield form, written
            if extension := _EXTENSION.match(text, end):
                yield f"{form}x{extension[1]}", written + extension[0]


@lru_cache(maxsize=4096)
def _forms(run: str, has_plus: bool, is_start_free: bool, is_end_free: bool) -> list[str]:
    """A run may hold several numbers, so each stretch of whole groups of digits is tried."""
    groups, gaps = _groups(run), re.findall(r"\D+", run)
    is_break = [
        is_start_free,
        *(("/" in gap or " " in gap) and "-" not in gap for gap in gaps),
        is_end_free,
    ]
    forms = list(_with_country_code(groups, is_break)) if has_plus else []
    skipped = 0
    for start in range(len(groups)):
        # A few digits in front may be a country code, and then the number is someone else's.
        is_in_code = (
            0 < skipped <= (FEWEST_DIGITS if has_plus or run.startswith(("00", "011")) else 3)
        )
        digits = ""
        for stop in range(start + 1, len(groups) + 1):
            digits += groups[stop - 1]
            if len(digits) > MOST_DIGITS:
                break
            if len(digits) >= TELLING_DIGITS:
                forms.append(digits[-TELLING_DIGITS:])  # Store version 2 listed numbers by these.
            if len(digits) < FEWEST_DIGITS or (has_plus and is_in_code):
                continue
            is_apart = is_break[start] and is_break[stop] and not is_in_code
            is_apart &= not (has_plus and not start)
            # Among groups that are all spaced alike, nothing shows where a number ends.
            is_apart &= stop - start in (1, len(groups)) or set(gaps[start : stop - 1]) != {" "}
            forms.append(doubted(f"tel:{digits}", is_apart))
            if stop - start > 1:
                forms.append(doubted(f"tel:{' '.join(groups[start:stop])}", is_apart))
        skipped += len(groups[start])
    return forms


def _with_country_code(groups: Sequence[str], is_break: Sequence[bool]) -> Iterator[str]:
    is_part = False
    for stop in range(min(len(groups), MOST_DIGITS), 0, -1):
        if number := _parsed("+" + "".join(groups[:stop])):
            yield doubted(_international(number), is_break[stop] and not is_part)
            yield f"nsn:{_significant(number)}"
            yield f"+{number.country_code}..{_significant(number)[-TELLING_DIGITS:]}"
            is_part |= phonenumbers.is_valid_number(number)


def _parsed(text: str, region: str | None = None) -> PhoneNumber | None:
    try:
        return phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None


def _groups(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _international(number: PhoneNumber) -> str:
    return phonenumbers.format_number(number, PhoneNumberFormat.E164)


def _significant(number: PhoneNumber) -> str:
    return phonenumbers.national_significant_number(number)
