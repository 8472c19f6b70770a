"""Sorting patents from files, with or without a project, as the command line and the Python API do."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from operator import attrgetter

from ..analysis.labelling.review_plan import with_review_plan
from ..analysis.landscape import Landscape
from ..domain.errors import InputError
from ..domain.labels import Label, Unmatched, WrittenLabel, disagreements, match_labels
from ..domain.patents import Patent
from ..domain.progress import Progress, silent
from ..domain.runs import Recipe, Run, Setup
from ..domain.tree import ROOT, SEPARATOR, Tree
from ..domain.wording import counted, listed
from ..evaluation.splits import draw_examples
from ..features.corpus import Corpus, PreparedCorpus, present_setup
from ..features.keywords import keyword_hits
from ..jobs.remote_encoding import encode_for
from ..methods.runner import train, with_cross_validation
from ..readers.reading import Reading
from ..storage.project import Project
from ..storage.publishing import publish_run
from ..storage.runs import published_run, save_run
from ..storage.trees import load_tree, missing_categories, waiting_labels
from .importing import add_labels, add_reading
from .train import hold_out_references, train_setup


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
) -> tuple[Landscape, PreparedCorpus]:
    """Train on the labels, or on `per_class` of each class with the rest as references. A cluster may encode."""
    prepared = PreparedCorpus.of(patents)
    if scheduler:
        encode_for(recipe, prepared.corpus, scheduler, progress)
    if per_class is not None:
        labels = draw_examples(labels, prepared.groups, per_class, recipe.seed)
    run = train(prepared.corpus, prepared.setup(tree, labels), recipe, progress=progress)
    run = with_review_plan(run, prepared.corpus, progress)
    run = with_cross_validation(run, prepared.corpus, progress)
    return Landscape(run, {patent.id: patent for patent in patents}), prepared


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


@dataclass(frozen=True)
class Update:
    """What to bring into a project. `labels` replace the project's, as a labels file does on the Data page."""

    reading: Reading
    tree: Tree | None = None
    labels: Sequence[WrittenLabel] = ()
    per_class: int | None = None


def update_and_train(
    project: Project,
    update: Update,
    recipe: Recipe,
    deliver: Callable[[Landscape, PreparedCorpus], Callable[[], None]],
    progress: Progress = silent,
    scheduler: str = "",
) -> list[str]:
    """Store the update and a run that is trained on it, or else neither. Returns remarks on the labels set aside.

    The update is tried out and taken back, so that training holds no lock, and is made again on the project as it is
    afterwards. `deliver` prepares the output, and what it returns is the last step of the transaction.
    """
    with project.on_trial():
        tree_before, labels_before, revision_before = project.tree(), project.labels(), project.patents_revision
        if update.tree and update.tree != tree_before:
            load_tree(project, update.tree)
        _add(project, update)
        prepared = PreparedCorpus.of_project(project)
        if update.per_class is not None:
            hold_out_references(project, prepared, update.per_class, recipe.seed)
        setup, patents = present_setup(project, prepared), {patent.id: patent for patent in project.patents()}

    if scheduler:
        encode_for(recipe, prepared.corpus, scheduler, progress)
    run = train_setup(project, setup, recipe, prepared, progress)
    finish = deliver(Landscape(run, patents), prepared)

    with project.all_or_nothing():
        same_patents, waited = project.patents_revision == revision_before, waiting_labels(project)
        if setup.tree != tree_before != project.tree():
            raise _overtaken("tree")
        labelled = {label.patent_id for label in set(project.labels().values()) ^ set(labels_before.values())}
        if setup.tree != tree_before:
            load_tree(project, setup.tree)
        with _keeping_labels(project, labelled):
            unused = _add(project, update)
            if update.per_class is not None:
                hold_out_references(project, prepared, update.per_class, recipe.seed)
        if not patents.keys() <= set(project.patent_ids()):
            raise _overtaken("patents")
        if same_patents:  # the trial's revision was taken back with it
            run = replace(run, setup=replace(run.setup, patents_revision=project.patents_revision))
        run_id = save_run(project, run)
        if published_run(project) is None:
            publish_run(project, run_id)
        remarks = _set_aside(project, waited, unused)
        finish()
    return remarks


def _add(project: Project, update: Update) -> list[Unmatched]:
    unused = add_reading(project, update.reading).unmatched
    return unused + (add_labels(project, update.labels)[1] if update.labels else [])


@contextmanager
def _keeping_labels(project: Project, patent_ids: Collection[str]) -> Iterator[None]:
    """Give these patents back the labels that they have now. They are newer than the update."""
    kept = project.labels()
    yield
    labels = project.labels()
    if overridden := [id_ for id_ in patent_ids if labels.get(id_) != kept.get(id_)]:
        with project.change("Keep the labels that were given during the training") as change:
            change.unlabel(id_ for id_ in overridden if id_ not in kept)
            change.label(kept[id_] for id_ in overridden if id_ in kept)


def _overtaken(what: str) -> InputError:
    return InputError(f"Somebody changed the project's {what} during the training, so nothing was saved. Run it again.")


def _set_aside(project: Project, waited: Collection[WrittenLabel], unused: Sequence[Unmatched]) -> list[str]:
    """A line for each category whose labels have lost their place, and for each reason to leave a label unused."""
    earlier, held = set(waited), set(project.patent_ids())
    waiting = [label for label in waiting_labels(project) if label not in earlier]
    remarks = []
    if waiting:
        remarks.append(
            f"Set aside {counted(len(waiting), 'label')} with no place in the tree. "
            "They are kept, and the Tree page offers to place them."
        )
    for path, count in missing_categories(waiting, project.tree()).most_common():
        ids = [label.patent_id for label in waiting if path in label.paths]
        remarks.append(f"  {count:,} of “{SEPARATOR.join(path)}”: {listed(ids, 3)}")
    held.difference_update(label.patent_id for label in waiting)
    for reason in dict.fromkeys(entry.reason for entry in unused):
        if ids := [
            entry.label.patent_id for entry in unused if entry.reason == reason and entry.label.patent_id in held
        ]:
            remarks.append(f"Passed over {counted(len(ids), 'label')}: {listed(ids)}. {reason}")
    return remarks
