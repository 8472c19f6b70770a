"""The methods page: what a client needs in order to judge a report."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from ..analysis.landscape import Landscape
from ..analysis.view import LandscapeView
from ..domain.families import has_family_data
from ..domain.runs import Run
from ..domain.tree import OFF_TOPIC, ROOT
from ..domain.wording import counted, day_in_words, listed
from ..evaluation.estimates import Estimate
from ..features.embedding import MULTILINGUAL_ENCODER
from ..methods.table import METHODS
from ..storage.model_folders import encoder_in_words

BY_PEOPLE = "People placed the families in the categories."


def method_notes(view: LandscapeView, facets: Sequence[LandscapeView]) -> dict[str, str]:
    """A short paragraph under each heading. `view` is the one of the `facets` that gives the report's totals."""
    landscape = view.landscape
    by_model = [facet.landscape for facet in facets if facet.landscape.evidence.source != "people"]
    notes = {
        "Data": _data(landscape.whole),
        "Filters": _filters(landscape),
        "Counting unit": _counting(view),
        **{f"Facet “{it.landscape.tree.facet_name}”": _facet(it) for it in facets if landscape.tree.whole.faceted},
        "Method": _method(by_model[0]) if by_model else BY_PEOPLE,
        "AI reader": _reader(by_model[0].run) if by_model else "",
        "Labels used": "" if landscape.tree.whole.faceted or not by_model else _labels(landscape),
        "Scores": _score_sources(by_model) if landscape.tree.whole.faceted or not by_model else _scores(landscape),
        "Time": landscape.timeline.note if landscape.timeline else "",
    }
    return {heading: note for heading, note in notes.items() if note}


def score_range(score: Estimate, style: str = ".2f") -> str:
    """`95% interval 0.61 to 0.70`."""
    return f"95% interval {score.range(style)}"


def unlinked_note(landscape: Landscape) -> str:
    """How many publications could not be joined into families. Empty if all could."""
    members = landscape.facts.all_members
    unlinked = sum(not has_family_data(patent) for patent in members)
    which = "the" if unlinked == len(members) else f"{unlinked:,} of the"
    note = f"The data names no family for {which} publications."
    return f"{note} They are joined only by number or identical text, so an invention may count twice." * bool(unlinked)


def _data(whole: Landscape) -> str:
    brief = whole.brief
    day = day_in_words(whole.data_date)
    return _sentences(
        brief.fictional and "Fictional data: no patent or owner in this report is real",
        f"{counted(whole.publications, 'publication')} in {counted(len(whole.families), 'family')}",
        day and f"Data {'as of' if whole.date_is_stated else 'up to'} {day}",
        brief.database and f"Source: {brief.database}",
        brief.query and f"Search: {brief.query}",
        brief.credit,
    )


def _filters(landscape: Landscape) -> str:
    if not landscape.filters:
        return "None. The report covers the whole landscape."
    return _sentences(
        f"Only these: {'; '.join(landscape.filters.words(landscape.tree))}",
        f"That leaves {landscape.counts[ROOT]:,} of the {landscape.whole.counts[ROOT]:,} families in the landscape",
    )


def _counting(view: LandscapeView) -> str:
    landscape = view.landscape
    faceted, off_topic = landscape.tree.whole.faceted, landscape.counts[OFF_TOPIC]
    uncounted = [f"{off_topic:,} off-topic"] * bool(off_topic) + ([] if faceted else _uncounted(landscape))
    places = "once in each of its categories" if landscape.tree.takes_sets else "once, in its main category"
    return _sentences(
        "Patent families. A publication with no known relatives is a family by itself",
        unlinked_note(landscape),
        f"A family counts {places}, and once for each of its owners and countries",
        not faceted and _categories(view),
        uncounted and f"Not counted: {listed(uncounted)}",
    )


def _facet(view: LandscapeView) -> str:
    landscape = view.landscape
    by_people = landscape.evidence.source == "people"
    return _sentences(
        f"A family can have {'several categories' if landscape.tree.takes_several else 'one category'}",
        _categories(view),
        *(f"Not counted: {unsorted}" for unsorted in _uncounted(landscape)),
        not by_people and _labels(landscape),
        _accuracy(landscape),
    )


def _categories(view: LandscapeView) -> str:
    landscape = view.landscape
    none = [counted(landscape.in_none, "family")] * bool(landscape.in_none)
    none += _unsorted(landscape) * landscape.counts_unsorted
    return _sentences(
        len(view.levels) > 1 and f"Categories are those of level {view.level} of the tree",
        none and f"In none of them: {listed(none)}",
        view.is_corrected and "The audit corrects their sizes. Counts by year, owner and country are as sorted",
    )


def _uncounted(landscape: Landscape) -> list[str]:
    return [] if landscape.counts_unsorted else _unsorted(landscape)


def _unsorted(landscape: Landscape) -> list[str]:
    reason = "nothing links them to a category" if landscape.run.summary.trained else "nobody has placed them"
    return [f"{landscape.unsorted:,} not sorted ({reason})"] * bool(landscape.unsorted)


def _method(landscape: Landscape) -> str:
    summary, least = landscape.run.summary, landscape.least_confidence
    recipe, encoder = summary.recipe, str(summary.settings.get("encoder", "none"))
    name = METHODS[recipe.method].label if recipe.method in METHODS else recipe.method
    return _sentences(
        f"A model sorted the families, by the method “{name}”",
        # A folder's full path could name its owner, or another client. Windows paths split on either slash.
        encoder != "none" and f"Language model: {PureWindowsPath(encoder_in_words(encoder)).name}",
        encoder == MULTILINGUAL_ENCODER and "It read each family in its own language",
        f"Sorted on {summary.created[:10]} with Patent Grove {summary.versions.get('patentgrove', '')}",
        least and f"Below {least:.0%} confidence, a family stays in the parent category",
        landscape.run.setup.withheld_codes and "The patent codes that the labels came from were hidden from the model",
    )


def _reader(run: Run) -> str:
    if not (reader := run.reader):
        return ""
    read = f"A large language model read {len(run.setup.answered):,} of the {len(run.setup.families):,} families"
    used = (
        "Its answers taught the model and were weighed against it. They overrode no person's label, and score nothing"
    )
    return _sentences(f"{read} and chose their categories", reader.verdict(run.setup.tree), reader.helps and used)


def _labels(landscape: Landscape) -> str:
    run, families = landscape.run, landscape.placed
    examples = len(run.setup.labelled("example")) if landscape.tree.whole.faceted else run.summary.examples
    labelled, read = int(families["by_person"].sum()), int(families["by_reader"].sum())
    taught = f"learnt from {counted(examples, 'labelled example')}" if examples else "had no labelled example"
    return _sentences(
        f"The model {taught}, for a tree of {counted(len(landscape.tree.leaves()), 'category')}",
        len(families)
        and f"Of the families {'sorted' if landscape.counts_unsorted else 'counted'}, "
        f"{labelled:,} are placed by a label that a person gave or imported, "
        f"{f'{read:,} by the AI reader, ' * bool(read)}and {len(families) - labelled - read:,} by the model",
    )


def _scores(landscape: Landscape) -> str:
    return _sentences(landscape.evidence.statement, _accuracy(landscape), *_score_remarks([landscape]))


def _score_sources(facets: Sequence[Landscape]) -> str:
    """Where the facets' scores come from. Their own paragraphs have the figures."""
    statements = {facet.tree.facet_name: facet.evidence.statement for facet in facets}
    shared = set(statements.values())
    sources = shared if len(shared) == 1 else map(": ".join, statements.items())
    return _sentences(*sources, *_score_remarks(facets))


def _accuracy(landscape: Landscape) -> str:
    if not (leaves := landscape.evidence.scores and landscape.evidence.scores.leaves):
        return ""
    micro, f1, withheld = leaves.micro_f1, leaves.macro_f1, leaves.macro_withheld
    if leaves.several:
        first = f"micro F1 is {micro.value:.2f} ({score_range(micro)})"
    else:
        first = f"the model is right for {micro.value:.0%} of families ({score_range(micro, '.0%')})"
    second = f"not given, with {withheld}" if withheld else f"{f1.value:.2f} ({score_range(f1)})"
    counts = f". The model's own counts are off by {leaves.count_error:.0%} in all" * leaves.several
    return f"In the finest categories {first}, and macro F1 is {second}{counts}"


def _score_remarks(facets: Sequence[Landscape]) -> list[object]:
    scored = [facet for facet in facets if facet.evidence.scores and facet.evidence.scores.leaves]
    return [
        *dict.fromkeys(f"Hatched colours are estimates. {it.f1.statement}" for it in facets if it.f1.estimated),
        scored and scored[0].filters and "Scores are for the whole landscape, whatever the filters",
        scored and scored[0].brief.fictional and "Real patents score lower than fictional ones",
    ]


def _sentences(*parts: object) -> str:
    return " ".join(f"{str(part).removesuffix('.')}." for part in parts if part)
