"""A patent's drawing sheets, with captions from its description."""

import re
from collections.abc import Iterator, Sequence

from ...domain.errors import InputError
from ...domain.figures import Figure
from ...domain.patents import Patent

MAX_CAPTION_LENGTH = 600

_FIG = r"(?:fig(?:ure)?s?\b\.?|figs?(?=\d))\s*"
_NUMBER = r"\d{1,3}(?!\d)(?:\s?\(?[a-z]\)?(?![a-z]))?"
_JOINT = r"\s*(?:,?\s*(?:and|&)|,|[-–]|to|through)\s*"
# A line, or a sentence or clause in one, that starts by naming figures.
_OPENING = re.compile(
    rf"(?:^(?:\[\d+\])?|[;:.] (?:and,? )?) ?(?P<names>{_FIG}{_NUMBER}(?:{_JOINT}(?:{_FIG})?{_NUMBER}){{0,30}})",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(\d+)\D{0,4}?(?:[-–]|to|through)\D{0,10}(\d+)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}\.)(?<![Ff]igs\.)(?<![Ff]ig\.) (?=[A-Z])")
_FRONT_PAGE = re.compile(r"-D0{5}\.\w+$")  # a copy of one of the figures


def figure_captions(description: str) -> list[str]:
    """For each figure in order, the first sentence that starts by naming it. 1A and 1B are parts of one figure."""
    captions: dict[int, list[str]] = {}
    named: set[str] = set()
    for line in description.splitlines():
        starts = list(_OPENING.finditer(line))
        for match, following in zip(starts, [*starts[1:], None], strict=False):
            text = line[match.start("names") : following.start() if following else None][:MAX_CAPTION_LENGTH]
            caption = _SENTENCE_END.split(text, 1)[0].strip()
            for name in _names(match["names"]):
                number = int(re.sub(r"\D", "", name))
                is_new = name not in named and (name != str(number) or number not in captions)
                if is_new and caption not in captions.setdefault(number, []):
                    captions[number].append(caption)
                named.add(name)
    return [" ".join(captions[number]) for number in sorted(captions)]


def captions_of_sheets(captions: Sequence[str], sheets: int) -> list[str]:
    """Share figures out among sheets in order. That is a guess unless there are as many of each."""
    if not captions or not sheets:
        return [""] * sheets
    on_sheet: list[list[str]] = [[] for _ in range(sheets)]
    for index, caption in enumerate(captions):
        on_sheet[int((index + 0.5) * sheets / len(captions))].append(caption)
    spread = [own or [captions[int((sheet + 0.5) * len(captions) / sheets)]] for sheet, own in enumerate(on_sheet)]
    return [" ".join(dict.fromkeys(own)) for own in spread]


def sheets_of(patent: Patent) -> Iterator[tuple[str, Figure]]:
    """The link of each sheet, with its figure."""
    if not patent.figure_links:
        raise InputError("Its page shows no drawings.")
    links = [link for link in patent.figure_links if not _FRONT_PAGE.search(link)] or patent.figure_links
    captions = figure_captions(patent.description)
    is_guess = bool(captions) and len(captions) != len(links)
    for link, caption in zip(links, captions_of_sheets(captions, len(links)), strict=True):
        file = link.rpartition("/")[2][:200]
        yield link, Figure("", "", file, 0, caption, patent.id, patent.family_id, caption_is_guess=is_guess)


def _names(naming: str) -> list[str]:
    written = [re.sub(r"\W", "", name).casefold().lstrip("0") or "0" for name in re.findall(_NUMBER, naming, re.I)]
    return written + [str(n) for first, last in _RANGE.findall(naming) for n in range(int(first) + 1, int(last))]
