"""Colours as references to a template's theme, so that a deck follows when it is restyled."""

import colorsys
import math
from collections.abc import Iterable, Mapping
from itertools import cycle, islice
from typing import Any, NamedTuple

from plotly.colors import hex_to_rgb, unlabel_rgb
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR

from ...charts import style
from ...domain.tree import NONE, Tree

Rgb = tuple[float, ...]  # red, green and blue, each from 0 to 1
READABLE = 4.5  # WCAG's least contrast for text
_READABLE_ON_A_FILL, _VISIBLE = 3.5, 1.4
_DISTINCT = 0.18  # the distance in red, green and blue from which two fills can be told apart on a projector
_ONE_HUE, _ACCENT_LIGHTNESS = 0.04, 0.35
_SHADES = ((0, 0.55), (-0.45, 0.65))  # the range of fades for two series, and for more
_ACCENTS = tuple(f"accent{n}" for n in range(1, 7))
_NEUTRALS = ("tx1", "bg1", "tx2", "bg2")


class Colour(NamedTuple):
    """A role in the theme, or else the fixed colour of a scale. `fade` moves it towards the background, or away."""

    role: str
    fade: float = 0


INK, MUTED, HEADING = Colour("ink"), Colour("ink", 0.3), Colour("heading")
GROUND, PALE, RULE, GREY = (Colour("ground", fade) for fade in (0, -0.05, -0.15, -0.28))
ACCENT, CLIENT = Colour("accent1"), Colour("accent2")
SERIES = tuple(Colour(f"accent{n}") for n in (1, 3, 4, 5, 6, 2))  # the client's comes last
_FROM_CHARTS = {
    style.CLIENT: CLIENT,
    style.MUTED: MUTED,
    style.GREY: GREY,
    # A firm's accents may all be alike, so the legal statuses differ in lightness.
    style.PENDING: ACCENT._replace(fade=0.7),
    style.DEAD: Colour("ground", -0.45),
}


class Theme:
    """A template's colours by their roles, as they suit one background."""

    def __init__(self, scheme: Mapping[str, Rgb], background: Rgb) -> None:
        def first_readable(*names: str) -> str:
            return max(names, key=lambda name: min(READABLE, contrast(scheme[name], background)))

        lightest = max(_NEUTRALS, key=lambda name: _luminance(scheme[name]))
        is_dark = contrast(scheme[lightest], background) >= _READABLE_ON_A_FILL
        ink = lightest if is_dark else first_readable(*_NEUTRALS)
        self._can_fade_ink = contrast(scheme[ink], background) > 2 * READABLE
        grounds = [name for name in _NEUTRALS if contrast(scheme[name], scheme[ink]) >= READABLE] or _NEUTRALS
        ground = min(grounds, key=lambda name: math.dist(scheme[name], background))
        self._scheme, self._is_dark = scheme, _luminance(scheme[ink]) > _luminance(background)
        self._names = {
            "ink": ink,
            "ground": ground,
            "heading": first_readable("tx2", ink) if self._can_fade_ink else ink,
        }
        spare = list(_ACCENTS)
        for role in _ACCENTS:  # in the template's order, but one that is faint or like an earlier one goes last
            taken = [scheme[name] for name in _ACCENTS if name not in spare]
            self._names[role] = max(spare, key=lambda name: _stands_out(scheme[name], taken, background))
            spare.remove(self._names[role])

    def set(self, target: Any, colour: Colour) -> None:
        """Give a python-pptx colour this value."""
        if colour.role in self._names:
            target.theme_color = MSO_THEME_COLOR.from_xml(self._names[colour.role])
            target.brightness = self._brightness(colour)
        else:
            target.rgb = self._exact(colour)

    def xml(self, colour: Colour) -> str:
        """A colour as DrawingML, for what python-pptx cannot style, or styles too slowly."""
        if colour.role not in self._names:
            return f'<a:srgbClr val="{self._exact(colour)}"/>'
        brightness = round(100_000 * self._brightness(colour))
        changes = f'<a:lumMod val="{100_000 - abs(brightness)}"/>' * bool(brightness)
        changes += f'<a:lumOff val="{brightness}"/>' * (brightness > 0)
        return f'<a:schemeClr val="{self._names[colour.role]}">{changes}</a:schemeClr>'

    def solid(self, colour: Colour | None) -> str:
        """A fill as DrawingML."""
        return f"<a:solidFill>{self.xml(colour)}</a:solidFill>" if colour else "<a:noFill/>"

    def paint(self, fill: Any, colour: Colour) -> None:
        """Make a fill solid."""
        fill.solid()
        self.set(fill.fore_color, colour)

    def ink_on(self, fill: Colour) -> Colour:
        """The text colour that reads best on a fill."""
        darker, lighter = sorted((INK, GROUND), key=lambda ink: _luminance(self._rgb(ink)))
        return lighter if contrast(self._rgb(lighter), self._rgb(fill)) >= _READABLE_ON_A_FILL else darker

    def nearest(self, hue: float, colours: Iterable[Colour]) -> Colour:
        """The colour whose hue is most like this one."""
        return min(colours, key=lambda it: abs((colorsys.rgb_to_hls(*self._rgb(it))[0] - hue + 0.5) % 1 - 0.5))

    def _brightness(self, colour: Colour) -> float:
        if colour.role == "ink" and not self._can_fade_ink:
            return 0
        if not self._is_dark:
            return colour.fade
        return -colour.fade * (1.6 if colour.role == "ground" else 0.85)  # steps near black show less

    def _exact(self, colour: Colour) -> RGBColor:
        return RGBColor(*(round(255 * part) for part in self._rgb(colour)))

    def _rgb(self, colour: Colour) -> Rgb:
        if colour.role not in self._names:
            return _fixed(colour.role)
        brightness = self._brightness(colour)
        return lit(self._scheme[self._names[colour.role]], 1 - abs(brightness), max(0, brightness))


def category_colours(tree: Tree, top: str) -> dict[str, Colour]:
    """An accent for each branch under `top`, and paler shades of it for the branch's parts."""
    colours = {top: GREY, NONE: GREY}
    while len(tree.children(top)) == 1:  # or else everything would have one accent
        (top,) = tree.children(top)
        colours[top] = GREY if tree.children(top) else ACCENT
    for branch, colour in zip(tree.children(top), series_colours(), strict=False):
        colours[branch] = colour
        for node in tree.walk(branch):
            rings = len(tree.lineage(node)) - len(tree.lineage(branch))
            colours[node] = colour._replace(fade=round(1 - (1 - max(0, colour.fade)) * 0.55**rings, 2))
    return colours


def shaded(colours: Mapping[str, Colour]) -> dict[str, Colour]:
    """Series that share a colour get shades of its accent."""
    found = dict(colours)
    for role, names in _sharing(colours).items():
        darkest, palest = _SHADES[len(names) > 2]
        step = (palest - darkest) / (len(names) - 1)
        found |= {name: Colour(role, round(darkest + step * at, 2)) for at, name in enumerate(names)}
    return found


def told_apart(colours: Mapping[str, Colour], most_shades: int) -> dict[str, Colour]:
    """For series that only a legend names: `shaded`, or where that takes too many shades, colours of their own."""
    if all(len(names) <= most_shades for names in _sharing(colours).values()):
        return shaded(colours)
    spare = series_colours()
    return {name: GREY if colour == GREY else next(spare) for name, colour in colours.items()}


def series_colours() -> "cycle[Colour]":
    """The accents, then paler, then darker."""
    return cycle(colour._replace(fade=fade) for fade in (0, 0.55, -0.4) for colour in SERIES)


def themed(colours: Iterable[str], theme: Theme) -> dict[str, Colour]:
    """The theme's counterpart of each of a chart's own colours. Shades of one hue become shades of one accent."""
    found, by_hue = dict(_FROM_CHARTS), dict[float, dict[str, float]]()
    for colour in (colour for colour in colours if colour not in _FROM_CHARTS):
        hue, lightness, _ = colorsys.rgb_to_hls(*_fixed(colour))
        by_hue.setdefault(next((it for it in by_hue if abs(it - hue) < _ONE_HUE), hue), {})[colour] = lightness
    spare = list(islice(series_colours(), max(len(by_hue), len(SERIES) - 1)))
    for position, (hue, shades) in enumerate(by_hue.items()):
        accent = spare.pop(
            spare.index(theme.nearest(hue, spare)) if position else 0
        )  # so that amber does not turn green
        own = min(shades.values(), key=lambda lightness: abs(lightness - _ACCENT_LIGHTNESS))
        for colour, lightness in shades.items():
            fade = (lightness - own) / (1 - own if lightness > own else own or 1)
            found[colour] = accent._replace(fade=round(fade, 2) or accent.fade)
    return found


def lit(rgb: Rgb, times: float, plus: float) -> Rgb:
    """A colour with its lightness changed, as PowerPoint makes a theme's tints and shades."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*rgb)
    return colorsys.hls_to_rgb(hue, min(1, max(0, lightness * times + plus)), saturation)


def contrast(one: Rgb, other: Rgb) -> float:
    """WCAG's contrast ratio, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _sharing(colours: Mapping[str, Colour]) -> dict[str, list[str]]:
    """The series of each accent in which two have the same colour."""
    by_accent: dict[str, list[str]] = {}
    for name, colour in colours.items():
        if colour != GREY:
            by_accent.setdefault(colour.role, []).append(name)
    return {role: names for role, names in by_accent.items() if len({colours[name] for name in names}) < len(names)}


def _stands_out(colour: Rgb, others: Iterable[Rgb], background: Rgb) -> tuple[bool, float]:
    nearest = min((math.dist(colour, other) for other in others), default=_DISTINCT)
    return contrast(colour, background) >= _VISIBLE, min(nearest, _DISTINCT)


def _fixed(colour: str) -> Rgb:
    return tuple(part / 255 for part in (hex_to_rgb(colour) if colour.startswith("#") else unlabel_rgb(colour)))


def _luminance(rgb: Rgb) -> float:
    return float(sum(weight * part**2.2 for weight, part in zip((0.2126, 0.7152, 0.0722), rgb, strict=True)))
