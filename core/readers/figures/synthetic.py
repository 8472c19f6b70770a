"""A small set of line drawings, drawn here, on which the page can be tried at once. Its scores mean nothing."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from ...domain.figures import Drawing, Figure
from .pictures import drawing_of

PATENTS_PER_CONCEPT = 8
LABELLED_PATENTS = 3
FIGURES_PER_PATENT = 3

Line = list[tuple[float, float]]  # within a square from -1 to 1

_SIDE = 480
_VAGUE = (
    "is a view of another embodiment",
    "shows a variant of FIG. 1",
    "is a schematic view",
    "is an enlarged detail",
)


def _ellipse(x: float, y: float, across: float, down: float) -> Line:
    return [(x + across * math.cos(turn), y + down * math.sin(turn)) for turn in np.linspace(0, math.tau, 50)]


def _box(x: float, y: float, across: float, down: float) -> Line:
    return [(x + i * across, y + j * down) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]


def _gear(random: Random) -> Iterator[Line]:
    teeth, root, holes = random.randint(8, 22), random.uniform(0.7, 0.85), random.choice([0, 3, 4, 6])
    corners = [(math.tau * step / (4 * teeth), 0.95 if step % 4 < 2 else root) for step in range(4 * teeth + 1)]
    yield [(radius * math.cos(turn), radius * math.sin(turn)) for turn, radius in corners]
    yield _ellipse(0, 0, hub := random.uniform(0.1, 0.25), hub)
    for hole in range(holes):
        yield _ellipse(0.46 * math.cos(math.tau * hole / holes), 0.46 * math.sin(math.tau * hole / holes), 0.1, 0.1)


def _spring(random: Random) -> Iterator[Line]:
    coils, radius, taper = random.randint(5, 11), random.uniform(0.25, 0.55), random.choice([0, 0, 0.5])
    turns = [(along, math.tau * coils * along) for along in np.linspace(0, 1, 500)]
    yield [(radius * (1 - taper * at) * math.cos(turn), 0.8 - 1.6 * at + 0.1 * math.sin(turn)) for at, turn in turns]
    if random.random() < 0.6:
        yield from (_box(0, end, radius + 0.1, 0.04) for end in (-0.92, 0.92))


def _bottle(random: Random) -> Iterator[Line]:
    body, neck, shoulder = random.uniform(0.25, 0.55), random.uniform(0.08, 0.18), random.uniform(-0.55, -0.15)
    side = [(neck + (body - neck) / (1 + math.exp((shoulder - y) * 14)), y) for y in np.linspace(-0.8, 0.95, 60)]
    yield side + [(-x, y) for x, y in reversed(side)]
    yield _box(0, -0.88, neck + 0.03, 0.08)
    for rib in range(random.randint(0, 4)):
        yield [(-body, 0.3 + 0.15 * rib), (body, 0.3 + 0.15 * rib)]


def _flow_chart(random: Random) -> Iterator[Line]:
    places, across = np.linspace(-0.85, 0.85, random.randint(3, 6)).tolist(), random.uniform(0.3, 0.6)
    for y in places:
        diamond = [(-across, y), (0, y - 0.1), (across, y), (0, y + 0.1), (-across, y)]
        yield diamond if random.random() < 0.25 else _box(0, y, across, 0.1)
    for upper, lower in pairwise(places):
        yield [(0, upper + 0.1), (0, lower - 0.1), (-0.04, lower - 0.16), (0.04, lower - 0.16), (0, lower - 0.1)]
    if random.random() < 0.6:
        yield [(across, places[-1]), (0.85, places[-1]), (0.85, places[0]), (across, places[0])]


def _graph(random: Random) -> Iterator[Line]:
    yield [(-0.9, -0.7), (-0.9, 0.7), (0.95, 0.7)]
    for x in np.linspace(-0.9, 0.9, random.randint(4, 9)):
        yield [(x, 0.7), (x, 0.76)]
    for _ in range(random.randint(1, 3)):
        pace, height = random.uniform(1, 7), random.uniform(0.3, 0.8)
        yield [(x - 0.9, 0.7 - height * (1 - math.cos(pace * x) * math.exp(-x))) for x in np.linspace(0, 1.8, 80)]


_CONCEPTS: dict[str, tuple[Callable[[Random], Iterator[Line]], tuple[str, ...]]] = {
    "Gear": (_gear, ("is a plan view of the gear", "shows the toothed wheel and its hub")),
    "Spring": (_spring, ("is a side view of the coil spring", "shows the spring between its plates")),
    "Bottle": (_bottle, ("is a front view of the bottle", "shows the container with its cap")),
    "Flow chart": (_flow_chart, ("is a flow chart of the method", "shows the steps of the process")),
    "Graph": (_graph, ("is a graph of the response over time", "plots the measured signal")),
}


def synthetic_drawings() -> list[Drawing]:
    """Three figures each of forty imaginary patents. A few are labelled; some captions are vague and some missing."""
    drawings = []
    for number in range(PATENTS_PER_CONCEPT * len(_CONCEPTS)):
        concept, (shape, wordings) = list(_CONCEPTS.items())[number % len(_CONCEPTS)]
        patent, labelled = f"Synthetic {number + 1}", number < LABELLED_PATENTS * len(_CONCEPTS)
        for index in range(1, FIGURES_PER_PATENT + 1):
            random = Random(f"{patent} {index}")
            caption = f"FIG. {index} {random.choice(wordings + _VAGUE[: 2 * index - 2])}." * (random.random() > 0.1)
            figure = Figure("", "", f"synthetic-{number + 1}-{index}.png", 0, caption, patent, synthetic=True)
            drawings.append(drawing_of(_drawn(list(shape(random)), random), figure, concept if labelled else ""))
    return drawings


def _drawn(lines: list[Line], random: Random) -> Image.Image:
    """Turned and stretched a little, with reference numerals."""
    picture = Image.new("1", (_SIDE, _SIDE), 255)
    pen, stretch, turn = ImageDraw.Draw(picture), random.uniform(0.8, 1.1), random.choice([0, 0, 0, 0.2, math.pi / 2])
    rotation = complex(math.cos(turn), math.sin(turn))
    placed = [[complex(x * stretch, y) * rotation * 0.33 * _SIDE + (1 + 1j) * _SIDE / 2 for x, y in ln] for ln in lines]
    for line in placed:
        pen.line([(point.real, point.imag) for point in line], fill=0, width=3, joint="curve")
    for numeral in range(random.randint(1, 3)):
        point = random.choice(random.choice(placed))
        x, y = point.real + random.choice([-40, 40]), point.imag + random.choice([-30, 30])
        pen.line([(point.real, point.imag), (x, y)], fill=0, width=2)
        pen.text((x, y), str(10 + 2 * numeral), fill=0, anchor="md" if y < point.imag else "ma", font_size=18)
    return picture
