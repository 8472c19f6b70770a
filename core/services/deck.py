"""Editing a project's deck. Each change is applied to the deck as it is stored now, so two tabs lose nothing."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..analysis.view import LandscapeView
from ..domain.deck import AddedSlide, DeckChoices, Wording
from ..domain.errors import InputError, refuse_stale
from ..storage.deck import DECK, published_deck
from ..storage.project import Project

MOST_TITLE_LETTERS = 160
MOST_COMMENTARY_LETTERS = 600


def deck_of(project: Project) -> DeckChoices:
    """The stored deck. A presentation has it as it was published, so that the client sees no draft."""
    return published_deck(project) if project.read_only else project.read(DECK)


def slide_of(view: LandscapeView, kind: str, options: Mapping[str, str]) -> AddedSlide:
    """A view as it is stored, without the choices that have no effect on it."""
    tree, filters = view.landscape.tree, view.landscape.filters
    named = (tree.facet_id, options.get("down", ""), options.get("against", ""), *filters.nodes)
    names = {node: tree.whole.path(node) for node in named if node in tree.whole}
    depth = view.depth if view.depth in view.levels else None
    return AddedSlide(
        kind, tree.facet_id, filters, view.client, view.peers, depth, view.is_corrected, dict(options), names
    )


def has_slide(project: Project, slide: AddedSlide) -> bool:
    """Whether this very view has been added."""
    return slide in project.read(DECK).added.values()


def has_map(project: Project) -> bool:
    """Whether a map has been added, which takes the families' features to draw."""
    return any(slide.kind == "map" for slide in deck_of(project).added.values())


def add_slide(project: Project, slide: AddedSlide, view: LandscapeView) -> None:
    """Put the `slide_of` a view in the deck, unless it is there."""
    from ..exports.added import Gone, redrawn  # late, so that the first page does not wait for every kind of slide

    try:
        redrawn(slide, view.landscape)
    except Gone as reason:
        raise InputError(f"This view gives no slide. {reason}") from None

    def added(deck: DeckChoices) -> DeckChoices:
        return deck if slide in deck.added.values() else replace(deck, added=deck.added | {uuid.uuid4().hex: slide})

    _edit(project, "Add a slide", added)


def remove_slide(project: Project, key: str) -> None:
    """Drop an added slide, or all that was chosen for a usual one."""
    _edit(project, "Remove a slide", lambda deck: deck.without(key))


def move_slide(project: Project, key: str, after: str, shown: Sequence[str]) -> None:
    """Put one of the `shown` slides directly after another."""
    _edit(project, "Move a slide", lambda deck: deck.moved(key, after, shown))


def show_slide(project: Project, key: str, shown: bool) -> None:
    """Leave a slide out, or bring it back."""
    summary = "Bring a slide back" if shown else "Leave a slide out"
    _edit(
        project,
        summary,
        lambda deck: replace(deck, hidden=_with(deck.hidden, key, not shown), wanted=_with(deck.wanted, key, shown)),
    )


def show_finding(project: Project, key: str, shown: bool) -> None:
    """Leave a finding out of the summary, or bring it back."""
    summary = "Bring a finding back" if shown else "Leave a finding out"
    _edit(project, summary, lambda deck: replace(deck, hidden_findings=_with(deck.hidden_findings, key, not shown)))


def send_columns(project: Project, shown: Sequence[str], chosen: Sequence[str]) -> None:
    """Change which own columns the client gets, from those that were `shown` as chosen."""
    added, dropped = set(chosen).difference(shown), set(shown).difference(chosen)
    _edit(project, "Choose your columns", lambda deck: replace(deck, columns=(deck.columns - dropped) | added))


def write_on_slide(project: Project, key: str, shown: Wording, typed: Wording) -> None:
    """Save what a user has changed of a slide's title and commentary, and leave the rest as it is now."""
    lines = (" ".join(line.split()) for line in typed.commentary.splitlines())
    texts = {"title": " ".join(typed.title.split()), "commentary": "\n".join(filter(None, lines))}
    for name, most in (("title", MOST_TITLE_LETTERS), ("commentary", MOST_COMMENTARY_LETTERS)):
        if len(texts[name]) > most:
            raise InputError(f"A slide has room for a {name} of {most} characters, and this has {len(texts[name]):,}.")
    changed = {name: text for name, text in texts.items() if text != getattr(shown, name)}

    def written(deck: DeckChoices) -> DeckChoices:
        present = deck.wording.get(key, Wording())
        for name, text in changed.items():
            refuse_stale(name, getattr(shown, name), text, getattr(present, name))
        words = replace(present, numbers=typed.numbers, slide=typed.slide, **changed)
        others = {other: its for other, its in deck.wording.items() if other != key}
        return replace(deck, wording=others | {key: words} if words.title or words.commentary else others)

    _edit(project, "Write on a slide", written)


def usual_order(project: Project) -> None:
    """Take back every move."""
    _edit(project, "Put the slides in the usual order", lambda deck: replace(deck, order=()))


def _with(keys: frozenset[str], key: str, present: bool) -> frozenset[str]:
    return keys | {key} if present else keys - {key}


def _edit(project: Project, summary: str, edited: Callable[[DeckChoices], DeckChoices]) -> None:
    with project.all_or_nothing():
        if (after := edited(before := project.read(DECK))) != before:
            with project.change(summary, "deck") as change:
                change.write(DECK, after)
