"""The title of each slide: the consultant's, or else its finding."""

import re
from collections import Counter

from ...analysis.competitors import NEARLY
from ...analysis.findings import MIN_FOR_SHARE
from ...charts.map import mapped_families
from ...domain.tree import NONE, ROOT
from ...domain.wording import counted
from ..contents import Chapter, Contents
from ..outline import Entry
from ..reliability import reliability_headline
from .spelling import spelling_of

LONGEST_SUMMARY = 125  # letters
_NUMBERS = re.compile(r"(: |, with |, in )(about )?\d.*")


def title_of(entry: Entry, contents: Contents) -> str:
    """The title of an entry's first slide."""
    if entry.title.strip() or entry.kind == "cover":
        return entry.title.strip() or contents.title
    return spelling_of(contents.landscape).text(_finding(entry, contents))


def _finding(entry: Entry, contents: Contents) -> str:
    if entry.matrix:
        return entry.matrix.growth_headline if entry.kind == "pair-growth" else entry.matrix.headline
    match entry.kind:
        case "summary":
            return _summary(contents)
        case "leaves":
            return entry.chapter.subcategories[entry.branch].headline
        case "methods":
            return reliability_headline(contents.chapters)
        case "sunburst" | "trust" if entry.colouring.title.endswith("F1"):
            return entry.chapter.titled(_trust(entry.chapter))
        case kind if kind in _OF_A_CHAPTER:
            return _OF_A_CHAPTER[kind](entry.chapter)
    return entry.chapter.headline(entry.kind)


def _unsorted(chapter: Chapter) -> str:
    nowhere = "No family is in any category" if chapter.landscape.counts[NONE] else "Every family is off-topic"
    return chapter.titled(chapter.findings.get("unsorted", nowhere)).removesuffix(".")


def _definitions(chapter: Chapter) -> str:
    return f"What each category of {chapter.name} covers" if chapter.name else "What each category covers"


def _map(chapter: Chapter) -> str:
    families = counted(len(mapped_families(chapter.view.breakdown)), "patent family")
    return f"A map of {families}, on which similar ones lie close together"


def _summary(contents: Contents) -> str:
    """The first findings that the summary shows, without their numbers."""
    shown, claims = contents.findings, list[str]()
    for sentence in contents.common.findings.values():
        if any(it.endswith(sentence) for it in shown):
            claim = _NUMBERS.sub("", sentence.removesuffix("."))
            claim = (
                re.sub(r"^(Within|(The|By|Of)(?= [a-z\d])) ", lambda word: word[0].lower(), claim) if claims else claim
            )
            if len(claims) < 3 and len("; ".join([*claims, claim])) <= LONGEST_SUMMARY:
                claims.append(claim)
    return f"In short: {'; '.join(claims)}" if claims else "Summary of findings"


def _coloured(chapter: Chapter) -> str:
    if owner := chapter.landscape.owner_merges.spelled(chapter.options.get("owner", "")):
        held, total = chapter.landscape.tally("owners").get(owner, 0), chapter.landscape.counts[ROOT]
        return f"{owner} holds {held:,} of the {counted(total, 'family')}, or {held / total:.0%}"
    growth = chapter.findings.get("growth") or chapter.findings.get("niche")
    tree, branch = chapter.landscape.tree, chapter.landscape.filters.branch
    if growth and tree.children(branch) and branch != ROOT and not growth.startswith("Within"):
        growth = f"Within {tree.name(branch)}, {growth}"  # or a usual slide could have the same title
    return growth.removesuffix(".") if growth else "Growth by category"


def _overview(chapter: Chapter) -> str:
    view, tree, branch = chapter.view, chapter.landscape.tree, chapter.landscape.filters.branch
    leaves = sum(bool(view.sizes[leaf]) for leaf in tree.leaves(branch))
    whole = "The portfolio" if view.is_portfolio else "The landscape"
    field = chapter.name or whole if branch == ROOT else tree.name(branch)
    title = f"{field} holds {'about ' * view.is_corrected}{counted(view.sizes[ROOT], 'patent family')}"
    if none := view.sizes[NONE]:
        title += f", {view.sizes[ROOT] - none:,} of them in {counted(leaves, 'category')}"
    elif leaves > 1:
        title += f" in {leaves:,} categories"
    sizes = Counter({node: view.sizes[node] for node in tree.children(branch)}).most_common(2)
    if (
        len(sizes) > 1
        and NEARLY * sizes[0][1] > sizes[1][1]
        and view.sizes[ROOT] >= MIN_FOR_SHARE
        and tree.children(sizes[0][0])
    ):
        title += f"; {tree.name(sizes[0][0])} is the largest branch"
    return title


def _trust(chapter: Chapter) -> str:
    evidence = chapter.landscape.evidence
    if not (leaves := evidence.scores and evidence.scores.leaves):
        return "How far to trust each branch" + ": an estimate, not a measurement" * (not evidence.scores)
    the = "Provisionally, the" if evidence.source == "cross-validation" else "The"
    if leaves.several:  # micro F1 is then no share of the families
        return f"{the} model finds the families' categories with a micro F1 of {leaves.micro_f1.value:.2f}"
    return f"{the} model puts {leaves.micro_f1.value:.0%} of the families in exactly the right category"


_OF_A_CHAPTER = {
    "unsorted": _unsorted,
    "overview": _overview,
    "sunburst": _coloured,
    "map": _map,
    "definitions": _definitions,
}
