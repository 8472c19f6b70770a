"""Names of countries and of regional and international filing routes, and a family's countries."""

from collections.abc import Iterable

from babel import Locale

from .numbers import FICTIONAL_OFFICE, office
from .patents import Patent, distinct

ROUTES = {
    "WO": "International (WO)",
    "EP": "European (EP)",
    "EA": "Eurasian (EA)",
    "AP": "African, ARIPO (AP)",
    "OA": "African, OAPI (OA)",
    "GC": "Gulf states (GC)",
    "EM": "EU designs (EM)",
    "IB": "International Bureau (IB)",
}
_FORMER = {"SU": "Soviet Union", "DD": "East Germany", "CS": "Czechoslovakia", "YU": "Yugoslavia"}
_NAMES = {code: name for code, name in Locale("en").territories.items() if code.isalpha()} | _FORMER | ROUTES
_CODE_BY_NAME = {name.casefold(): code for code, name in _NAMES.items()} | {"uk": "GB", "usa": "US"}


def country_name(code: str) -> str:
    """The English name for a code. Anything else is left as it was written."""
    return _NAMES.get(code, code)


def origins_of(record: Patent) -> tuple[str, ...]:
    """The countries of a family's owners."""
    return tuple(code for code in _codes(record.assignee_country) if code not in ROUTES)


def offices_of(record: Patent) -> tuple[str, ...]:
    """The countries and routes in which a family is known to be filed."""
    return _codes((*record.family_countries, *map(office, (record.id, *record.family_members))))


def _codes(written: Iterable[str]) -> tuple[str, ...]:
    codes = (_CODE_BY_NAME.get(text.casefold(), text) for text in written)
    return distinct(code for code in codes if code != FICTIONAL_OFFICE)
