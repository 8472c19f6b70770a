"""Sorting patents without a project, as the command line and the Python API do."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import attrgetter

from ..errors import InputError
from ..evaluation.splits import draw_examples
from ..landscape.view import Landscape
from ..methods.keywords import keyword_hits
from ..methods.task import Corpus
from ..patents.record import Patent
from ..progress import Progress, silent
from ..project.runs import Recipe, Run, Setup
from ..tree.labels import Label, WrittenLabel, disagreements, match_labels
from ..tree.model import ROOT, Tree
from ..wording import counted, listed
from .material import Material
from .remote_encoding import encode_for
from .review_plan import with_review_plan
from .runner import train, with_cross_validation


def usable_labels(
    written: Sequence[WrittenLabel], tree: Tree, patent_ids: Collection[str], *, strict: bool
) -> tuple[list[Label], list[str]]:
    """Labels, and remarks on those passed over because their patent is not here. One that names no node is a mistake.

    A second label for one patent is a mistake only if `strict`, because overlapping exports often bring one.
    """
    labels, unmatched = match_labels(written, tree, patent_ids)
    labels.sort(key=attrgetter("patent_id"))  # where a family's labels disagree, the rows' order must not decide
    labelled = set() if strict else {label.patent_id for label in labels}
    absent = [entry.label.patent_id for entry in unmatched if entry.label.patent_id not in patent_ids]
    repeated = [entry.label.patent_id for entry in unmatched if entry.label.patent_id in labelled]
    if wrong := [e for e in unmatched if e.label.patent_id in patent_ids and e.label.patent_id not in labelled]:
        others = f" {counted(len(wrong) - 1, 'other label')} cannot be used either." if wrong[1:] else ""
        if not strict:
            others += " If the files’ categories are not labels, leave them out when reading (--column HEADING=)."
        raise InputError(f"The label of {wrong[0].label.patent_id} cannot be used: {wrong[0].reason}{others}")
    if absent and not labels:
        hint = " If the numbers lack their country, give it when reading (--country)." * absent[0][0].isdigit()
        raise InputError(f"None of the labelled patents ({listed(absent, 3)}) is in the patent files.{hint}")
    return labels, [
        f"Passed over {counted(len(ids), 'label')} of patents {which}: {listed(ids)}."
        for ids, which in ((absent, "not in the files"), (repeated, "that another row has labelled"))
        if ids
    ]


def sort_patents(
    patents: Sequence[Patent],
    tree: Tree,
    labels: list[Label],
    per_class: int | None,
    recipe: Recipe,
    progress: Progress = silent,
    scheduler: str = "",
) -> tuple[Landscape, Material]:
    """Train on the labels, or on `per_class` of each class with the rest as references. A cluster may encode."""
    material = Material.of(patents)
    if scheduler:
        encode_for(recipe, material.corpus, scheduler, progress)
    if per_class is not None:
        labels = draw_examples(labels, material.groups, per_class, recipe.seed)
    run = train(material.corpus, material.setup(tree, labels), recipe, progress=progress)
    run = with_review_plan(run, material.corpus, progress)
    run = with_cross_validation(run, material.corpus, progress)
    return Landscape(run, {patent.id: patent for patent in patents}), material


def remarks_on(run: Run, corpus: Corpus) -> list[str]:
    """Whatever deserves a second look in a run's labels, keywords and models."""
    warnings = [(o.node, text) for o in run.outcomes for text in (o.problem, *o.report.warnings) if text]
    return _doubts(run.setup, corpus) + _once_each(warnings, run.setup.tree)


def notes_on(run: Run) -> list[str]:
    """What the models say of how they learnt, none of which calls for action."""
    return _once_each([(o.node, text) for o in run.outcomes for text in o.report.notes], run.setup.tree)


def _doubts(setup: Setup, corpus: Corpus) -> list[str]:
    doubts = []
    if families := [" / ".join(members) for members in disagreements(setup.labels, setup.families)]:
        doubts.append(f"A family counts in one category, but these members’ labels disagree: {listed(families)}.")
    keywords = [*(word for node in setup.tree.nodes for word in node.keywords), *setup.tree.off_topic_keywords]
    if unseen := [f"“{word}”" for word, hits in keyword_hits(corpus, keywords).items() if not hits]:
        doubts.append(f"No patent contains {listed(unseen, 10, 'or')}.")
    return doubts


def _once_each(remarks: Sequence[tuple[str, str]], tree: Tree) -> list[str]:
    """Each remark once, however many nodes' models made it."""
    nodes = defaultdict(list)
    for node, text in remarks:
        nodes[text].append(node)
    return [
        text if ROOT in where else f"{listed([tree.name(node) for node in where], 3)}: {text}"
        for text, where in nodes.items()
    ]
