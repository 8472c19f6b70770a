"""The colours, text and layout that all charts and slides share."""

import html
import math
import re
import textwrap
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, unlabel_rgb

from ..domain.tree import NONE, OFF_TOPIC, ROOT, Tree
from ..domain.wording import shortened

ACCENT = "#2b8f7f"
INK = "#14201e"
DEEP, MUTED, WHITE = "#0f4a41", "#5b6b68", "#ffffff"
GREY = "#c3c8cc"
# ColorBrewer's red-yellow-blue, which stays readable with every common colour blindness.
SCORE_SCALE = "RdYlBu"
# Okabe and Ito's colour-blind-safe set.
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c6d31", "#7f7f7f")
# Stronger than any branch's colour, so that the client stands out.
CLIENT = "#e8590c"
PENDING, DEAD = "#6baed6", "#e69f00"
# Lines and shading that show on both a light and a dark page.
FAINT = "rgba(128,140,138,0.18)"

# East Asian characters are two letters wide, and a line may break after any.
_WIDE = re.compile("[\u3000-\u9fff\uac00-\ud7a3\uff01-\uff60]")
_SECOND_HALF = "\v"  # stands after each while text is measured, since textwrap counts it as a space

_HUES = (-310, 50)
_PALE_SHADE = (0.9, 0.04)  # lightness and chroma
_LIGHTNESS = (0.56, 0.74, 0.65)


def branch_colours(tree: Tree, pale: Container[str] = ()) -> dict[str, str]:
    """A hex colour for every node, which depends on the tree alone.

    Each branch has a range of hues and shares it out among its children (Tennekes and de Jonge, "Tree Colors", 2014).
    Neighbours also differ in lightness, for readers who cannot tell their hues apart. The nodes in `pale` get a pale
    shade, which sets a “(general)” parent apart from its children.
    """
    colours = {ROOT: "#e3e8e7", OFF_TOPIC: GREY, NONE: "#9aa5a3"}
    hues: dict[str, tuple[float, float]] = {ROOT: _HUES}
    painted: dict[int, int] = {}
    for parent in tree.parents():
        start, stop = hues[parent]
        children, depth = tree.children(parent), len(tree.lineage(parent))
        weights = [math.sqrt(len(tree.leaves(child))) for child in children]
        for child, weight in zip(children, weights, strict=True):
            width = (stop - hues[parent][0]) * weight / sum(weights)
            hues[child] = start + 0.06 * width, start + 0.94 * width
            painted[depth] = painted.get(depth, -1) + 1
            shade = _PALE_SHADE if child in pale else (_LIGHTNESS[painted[depth] % 3], 0.115)
            colours[child] = _from_oklch(*shade, -start - width / 2)
            start += width
    return colours


def _from_oklch(lightness: float, chroma: float, hue: float) -> str:
    # Ottosson's Oklab, in which equal steps look equal.
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    cones = [(lightness + x * a + y * b) ** 3 for x, y in ((0.3963, 0.2158), (-0.1056, -0.0639), (-0.0895, -1.2915))]
    mixes = ((4.0767, -3.3077, 0.2310), (-1.2684, 2.6098, -0.3413), (-0.0042, -0.7034, 1.7076))
    linear = [min(1, max(0, sum(map(math.prod, zip(mix, cones, strict=True))))) for mix in mixes]
    encoded = [12.92 * value if value < 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055 for value in linear]
    return "#" + "".join(f"{round(255 * value):02x}" for value in encoded)


def label(text: str, width: int | None = None) -> str:
    """A user's text as Plotly shows it literally, wrapped to `width` characters."""
    lines = _wrapped(text, width, break_long_words=False) if width else [text]
    return "<br>".join(html.escape(line, quote=False).replace("%{", "%&#123;") for line in lines)


def short_label(text: str, most: int = 32) -> str:
    """A user's text, cut to fit an axis."""
    return label(shortened(_doubled(text), most).replace(_SECOND_HALF, ""))


def width_of(text: str) -> int:
    """About how many Latin letters would be as wide."""
    return len(_doubled(text))


def _doubled(text: str) -> str:
    return _WIDE.sub(rf"\g<0>{_SECOND_HALF}", " ".join(text.split()))


def _wrapped(text: str, width: int, **options: Any) -> list[str]:
    lines = textwrap.wrap(_doubled(text), width, replace_whitespace=False, **options)
    return [line.replace(_SECOND_HALF, "") for line in lines]


def name_axis(
    names: Sequence[str], client: str = "", width: int = 34, lines: int = 2, notes: Mapping[str, str] | None = None
) -> dict[str, object]:
    """An axis with names at 0, 1, 2 and so on, from the top. They wrap before they are cut; the client's is bold.

    A name's note follows it in brackets, and is never cut.
    """

    def tick(name: str) -> str:
        wrapped = _wrapped(name, width, break_long_words=" " not in name, max_lines=lines, placeholder="…")
        text = "<br>".join(map(label, wrapped))
        if notes and notes.get(name):
            text += label(f" ({notes[name]})")
        return f"<b><span style='color:{CLIENT}'>{text}</span></b>" if name == client else text

    return {
        "tickvals": list(range(len(names))),
        "ticktext": [tick(name) for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def ink_on(colour: str) -> str:
    """The text colour that reads best on a fill written in hex or as `rgb(r, g, b)`."""
    red, green, blue = hex_to_rgb(colour) if colour.startswith("#") else unlabel_rgb(colour)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 150 else WHITE


def label_sides(points: Sequence[tuple[float, float]], widths: Iterable[float], height: float) -> list[str]:
    """For each point, the side on which its name covers the fewest points and earlier names, as Plotly calls it.

    Positions, and the names' widths and height, are shares of the plot's size.
    """
    taken, sides = [(x, y, 0.01) for x, y in points], []  # each a centre and half a width
    for (x, y), width in zip(points, widths, strict=True):
        half, across, up = width / 2, width / 2 + 0.015, 1.15 * height
        centres = {"middle right": (x + across, y), "middle left": (x - across, y)}
        centres |= {"top center": (x, y + up), "bottom center": (x, y - up)}
        clashes = {
            side: sum(abs(at - a) < half + c and abs(level - b) < height for a, b, c in taken)
            + (not half <= at <= 1 - half)
            for side, (at, level) in centres.items()
        }
        sides.append(min(clashes, key=clashes.__getitem__))
        taken.append((*centres[sides[-1]], half))
    return sides


def figure(*traces: object, height: int, **layout: object) -> go.Figure:
    """A figure with tight margins and no background of its own, so that it suits light and dark."""
    base = {
        "template": "none",
        "height": height,
        "margin": {"l": 4, "r": 4, "t": 8, "b": 4},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": SERIES,
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": GREY, "activecolor": ACCENT},
        "xaxis": {"automargin": True, "fixedrange": True},
        "yaxis": {"automargin": True, "fixedrange": True},
    }
    return go.Figure(list(traces), base).update_layout(layout)
