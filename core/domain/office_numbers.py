"""How each office's serial numbers are padded and abbreviated, and the one form that Google Patents gives them."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Serial(NamedTuple):
    """What follows the office's code in a number: `D`, `635660` and `S1` in `USD635660S1`."""

    series: str
    digits: str
    kind: str


# The first US designs and reissues of 2001, when kind codes gained a digit.
_US_FIRST_WITH_DIGIT = {("D", "S"): 435_713, ("RE", "E"): 37_006}
_LAST_HEISEI_YEAR, _SHOWA_YEARS = 11, range(22, 65)
# Korean grants before about this one are known without the `10` that marks a patent.
_KR_FIRST_WITH_PREFIX = 200_000
_KR_MOST_IN_A_YEAR = 250_000

_JAPANESE = re.compile(
    r"(?:JP ?)?(?P<word>[特実][開表公全]|再表|再公表(?:特許)?|特許|実登|(?:登録)?実用新案(?:登録)?"
    r"|意匠登録|意登|国際公開) ?(?P<era>[平昭])?[成和]? ?第? ?(?:WO)?"
    r"(?P<number>\d[\d\-‐-―−ー/ ]*)号?(?:公報)?(?: ?\(.*\))?"
)
_JAPANESE_KINDS = {"特開": "A", "特表": "A", "特公": "B2", "実開": "U", "実表": "U", "実全": "U", "実公": "Y2"}
_KOREAN = re.compile(r"(?:(?:등록|공개|특허|실용신안|공보|번호) ?)+제? ?(\d[\d-]+)호?")


def standard_serial(office: str, serial: Serial) -> Serial:
    """The serial number in its one form. One that is in that form already stays as it is."""
    return _RULES[office](serial) if office in _RULES and serial.digits.isdigit() else serial


def in_latin_letters(written: str) -> str:
    """`JP2022-191708A` for `特開2022-191708`. Text that is no Japanese or Korean number stays as it is."""
    if korean := _KOREAN.fullmatch(written):
        return f"KR{korean[1]}"
    if not (found := _JAPANESE.fullmatch(written)):
        return written
    word, parts = found["word"], re.findall(r"\d+", found["number"])
    if word == "国際公開" or word.startswith("再"):
        return f"WO{''.join(parts)}" if word == "国際公開" else f"JPWO{''.join(parts)}A1"
    if word in _JAPANESE_KINDS and len(parts) == 2:
        era = {"平": "H", "昭": "S"}.get(found["era"], "")
        return f"JP{era}{parts[0]:0>2}{parts[1]:0>6}{_JAPANESE_KINDS[word]}"
    digits = "".join(parts).lstrip("0")
    # Utility models have been registered without examination, from number 3000001, since 1994.
    kind = "" if word == "特許" else "S" if "意" in word else "U" if digits >= "3" else "Y2"
    return f"JP{digits}{_JAPANESE_KINDS.get(word, kind)}"


def _us(serial: Serial) -> Serial:
    series, digits, kind = serial.series, serial.digits.lstrip("0"), serial.kind
    if not series and len(digits) in {9, 10} and digits.startswith("20"):
        digits = digits[:4] + digits[4:].zfill(7)
    first_with_digit = _US_FIRST_WITH_DIGIT.get((series, kind))
    return Serial(series, digits, kind + "1" if first_with_digit and int(serial.digits) >= first_with_digit else kind)


def _wo(serial: Serial) -> Serial:
    digits = serial.digits
    # The first international applications were published in 1978, so no short form starts with 19 or 20.
    if digits.startswith(("19", "20")) and len(digits) > 8:
        digits = digits[:4] + digits[4:].zfill(6)
    elif len(digits) in {7, 8}:
        digits = ("19" if digits >= "78" else "20") + digits[:2] + digits[2:].zfill(6)
    return Serial(serial.series, digits, serial.kind)


def _jp(serial: Serial) -> Serial:
    """Until 1999 the year is written by the imperial era, and the serial number is not padded."""
    series, digits, kind = serial
    kind = "A" if kind in {"T", "W"} else kind  # the EPO's and Derwent's marks for a translated PCT application
    if series == "WO":
        return _wo(serial)
    if not series:
        series, digits = _jp_era(digits, kind)
    if series in {"H", "S"}:
        digits = digits[:2] + (digits[2:].lstrip("0") or digits[2:])
    return Serial(series, digits, kind)


def _jp_era(digits: str, kind: str) -> tuple[str, str]:
    """Eight digits are a year and a serial number, unless they are a grant's seven after a zero."""
    bare = digits.lstrip("0") or digits
    is_grant = kind.startswith(("B", "C", "S", "Y")) or (kind.startswith("U") and bare.startswith("3"))
    if len(bare) == 8 and is_grant and int(bare[:2]) > _SHOWA_YEARS[-1]:
        bare = "19" + bare
    if len(bare) == 10 and 1950 <= (year := int(bare[:4])) <= 1999:
        return ("H", f"{year - 1988:02}{bare[4:]}") if year > 1988 else ("S", f"{year - 1925}{bare[4:]}")
    if len(bare) == 7 and not is_grant and (kind or len(digits) == 8):
        return "H", "0" + bare
    if len(bare) == 8 and ((year := int(bare[:2])) <= _LAST_HEISEI_YEAR or year in _SHOWA_YEARS):
        return "S" if year in _SHOWA_YEARS else "H", bare
    return "", bare


def _kr(serial: Serial) -> Serial:
    """Applications are a year and seven digits. Grants are `10`, or `20` for a utility model, and seven digits."""
    series, digits, kind = serial
    is_grant = kind.startswith(("B", "Y"))
    if len(digits) == 13 and digits.endswith("0000") and (is_grant or int(digits[6:]) > _KR_MOST_IN_A_YEAR):
        digits = digits[:9]  # the office's own registration numbers end in four zeros
    elif len(digits) in {12, 13} and digits.startswith(("1019", "1020", "2019", "2020")):
        digits = digits[2:6] + digits[6:].zfill(7)
    elif len(digits) == 10 and digits.startswith(("19", "20")) and not is_grant:
        digits = digits[:4] + digits[4:].zfill(7)
    elif len(digits) in {6, 7} and not series and (is_grant or not kind):
        prefix = "" if int(digits) < _KR_FIRST_WITH_PREFIX else "20" if kind.startswith("Y") else "10"
        digits = prefix + digits.zfill(7)
    return Serial(series, digits, kind)


def _padded_to(width: int) -> Callable[[Serial], Serial]:
    return lambda serial: Serial(serial.series, serial.digits.lstrip("0").zfill(width), serial.kind)


_RULES: dict[str, Callable[[Serial], Serial]] = {
    "US": _us,
    "WO": _wo,
    "JP": _jp,
    "KR": _kr,
    "EP": _padded_to(7),
    **dict.fromkeys(("DE", "RU", "FR", "CN", "CA"), _padded_to(1)),
}
OFFICES_WITH_RULES = tuple(_RULES)
