"""The method and its reliability, in a manager's words. `methods` has the details."""

from collections.abc import Sequence

from ..analysis.landscape import Landscape
from ..domain.tree import OFF_TOPIC, ROOT
from ..domain.wording import counted, listed
from ..evaluation.estimates import Estimate
from ..evaluation.scores import MIN_SUPPORT
from ..features.terms import sections_of
from .contents import Chapter, Contents
from .methods import BY_PEOPLE, unlinked_note

LONGEST_SEARCH = 160  # letters
GOOD_F1 = 0.8
_CHECKED = {
    "audit": "in a random sample that a person placed without seeing the model's answer",
    "references": "whose categories were known, and hidden from the model",
    "cross-validation": "among its examples, each hidden from it in turn",
}
_UNMEASURED = "The sorting has not been checked against a person's, so the sizes of the categories are indicative."


def reliability_headline(chapters: Sequence[Chapter]) -> str:
    """How far the sorting can be relied on."""
    by_model = [it.landscape.evidence for it in chapters if it.landscape.evidence.source != "people"]
    if not by_model:
        return "Method: people, not a machine, placed the families in their categories"
    scored = [it.scores.leaves for it in by_model if it.scores and it.scores.leaves]
    if not scored:
        sorter = "patent codes" if all(_is_by_codes(it.landscape) for it in chapters) else "a model"
        return f"Method: {sorter} sorted the families, so the sizes of the categories are indicative"
    shares = sorted({round(100 * it.micro_f1.value) for it in scored})
    share = f"{shares[0]}%" if len(shares) == 1 else f"{shares[0]}% to {shares[-1]}%"
    check = "a first check" if any(it.source == "cross-validation" for it in by_model) else "a check"
    where = ", where it was checked" * (len(scored) < len(by_model))
    if any(it.several for it in scored):
        return f"Method: in {check}, the model's sorting agreed {share} with the known categories{where}"
    return f"Method: in {check}, the model put {share} of families in exactly the right category{where}"


def reliability_note(chapters: Sequence[Chapter]) -> str:
    """The same for the foot of the summary, which may be all that a client reads. Empty if no model sorted."""
    by_model = any(it.landscape.evidence.source != "people" for it in chapters)
    return f"{reliability_headline(chapters)}." * by_model


def plain_method(contents: Contents) -> dict[str, list[str]]:
    """A few sentences under each heading."""
    facets = [chapter.landscape for chapter in contents.chapters]
    notes = {
        "The data": _data(contents),
        "The sorting": _sorting(facets),
        "Reliability": _reliability(contents.chapters),
        "Keep in mind": _limits(contents.landscape),
    }
    return {heading: kept for heading, own in notes.items() if (kept := [str(it) for it in own if it])}


def _data(contents: Contents) -> list[object]:
    landscape, whole, brief = contents.landscape, contents.landscape.whole, contents.landscape.brief
    families = counted(len(whole.families), "family")
    aside = [f"{whole.counts[OFF_TOPIC]:,} off-topic"] * bool(whole.counts[OFF_TOPIC])
    aside += [f"{whole.unsorted:,} that could not be sorted"] * bool(whole.unsorted and not whole.counts_unsorted)
    return [
        brief.fictional and "The data is fictional: no patent or owner in this report is real.",
        f"{counted(whole.publications, 'publication')} in {families}. A family is one invention, wherever it is filed."
        + f" Not counted: {listed(aside)}." * bool(aside),
        whole.counts_unsorted and f"Counted, but in no category: {whole.unsorted:,} that could not be sorted.",
        unlinked_note(whole),
        0 < len(brief.query) <= LONGEST_SEARCH and f"The search: {brief.query.removesuffix('.')}.",
        landscape.filters and f"The filters leave {landscape.counts[ROOT]:,} of the {whole.counts[ROOT]:,} families.",
        brief.credit,
    ]


def _sorting(facets: Sequence[Landscape]) -> list[object]:
    several = [it.tree.facet_name for it in facets if it.tree.takes_several]
    counting = "A family counts once, in its main category."
    if several:
        where = f"Under {listed(several)}, a" if len(several) < len(facets) else "A"
        counting = f"{where} family can be in several categories, so they add up to more than the total."
    if not (by_model := [it for it in facets if it.evidence.source != "people"]):
        return [BY_PEOPLE, counting]
    run, families = by_model[0].run, by_model[0].placed
    examples, own = run.summary.examples, int(families["by_person"].sum())
    taught = counted(examples, "labelled example") if examples else "the categories' names and keywords"
    placed = f"A model placed the families, after learning from {taught}."
    if _is_by_codes(by_model[0]):
        placed = "The data has no text, so each family is placed by the codes that patent offices gave it."
    elif own == len(families):
        placed = f"Every family was placed by a person, or came with its category. A model learnt from {taught}."
    elif own:
        placed = f"A model placed {len(families) - own:,} of the families, after learning from {taught}. "
        placed += f"A person placed the other {own:,}, or they came with their categories."
    return [
        placed,
        run.reader
        and run.reader.helps
        and f"A large language model helped, by reading {len(run.setup.answered):,} of them.",
        counting,
    ]


def _is_by_codes(landscape: Landscape) -> bool:
    return not landscape.labels and not any(map(sections_of, landscape.records))


def _reliability(chapters: Sequence[Chapter]) -> list[object]:
    by_model = [it for it in chapters if it.landscape.evidence.source != "people"]
    if not by_model:
        return ["The counts follow their judgement, which this report does not check."]
    found = {chapter: _accuracy(chapter.landscape) for chapter in by_model}
    if set(found.values()) == {_UNMEASURED}:
        return [_UNMEASURED]
    is_corrected = any(chapter.view.is_corrected for chapter in by_model)
    return [
        *(chapter.titled(sentence) for chapter, sentence in found.items()),
        len(by_model) == 1 and _weakest(by_model[0]),
        is_corrected
        and "The sizes of the categories are corrected for the mistakes found. Other counts are as sorted.",
        by_model[0].landscape.brief.fictional and "Real patents are harder to sort than fictional ones.",
    ]


def _accuracy(landscape: Landscape) -> str:
    evidence = landscape.evidence
    if not (evidence.scores and (leaves := evidence.scores.leaves)):
        return _UNMEASURED
    share, checked = _share(leaves.micro_f1), counted(evidence.scores.support, "family")
    result = f"It put {share} in exactly the right category."
    if leaves.several:
        result = f"It agreed {share}, counting both missed and wrongly given categories."
    earlier = f" The check does not cover what has changed since: {evidence.stale}." * bool(evidence.stale)
    typical = " That holds only if they are typical." * (evidence.source == "cross-validation")
    return f"The model was checked on {checked} {_CHECKED[evidence.source]}. {result}{typical}{earlier}"


def _weakest(chapter: Chapter) -> str:
    """The category whose counts deserve the least trust, which a good overall score would hide."""
    scores, breakdown = chapter.landscape.evidence.scores, chapter.view.breakdown
    nodes = [node for node in breakdown.names if scores and node in scores.nodes and node not in breakdown.general]
    scored = {node: scores.nodes[node] for node in nodes if scores and scores.nodes[node].support >= MIN_SUPPORT}
    node = min(scored, key=lambda node: scored[node].f1.value, default=None)
    if node is None or len(scored) < 2 or scored[node].f1.value >= GOOD_F1:
        return ""
    found, right = scored[node].recall, scored[node].precision
    mistakes = [f"it missed {1 - found:.0%} of the families that belong there"] * (found < 1)
    mistakes += [f"{1 - right:.0%} of those that it put there belong elsewhere"] * (0 < right < 1)
    among = f"Of the {len(scored):,} categories with enough checks, it" if len(scored) < len(nodes) else "It"
    return f"{among} was weakest in {breakdown.names[node]}: {', and '.join(mistakes)}."


def _share(share: Estimate) -> str:
    is_exact = f"{share.low:.0%}" == f"{share.high:.0%}"
    return f"{share.value:.0%}" + f" (likely {share.range('.0%')})" * (not is_exact)


def _limits(landscape: Landscape) -> list[object]:
    incomplete = landscape.timeline and landscape.timeline.incomplete
    stage = "granted" if landscape.timeline and landscape.timeline.only_grants else "published"
    return [
        incomplete and f"Years from {incomplete.start} are incomplete, because not all their patents had been {stage}.",
        "The counts are of what the search found, and owners are as the data names them.",
        "Counts show activity. They are no valuation, and no opinion on freedom to operate.",
    ]
