"""Sorting patents from files, with or without a project, as the command line and the Python API do."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from ..analysis.landscape import Landscape
from ..analysis.score_list import score_list
from ..analysis.sorted_list import sorted_list
from ..domain.errors import InputError
from ..domain.label_matching import pooled_in_families
from ..domain.labels import UNSURE, Unmatched, WrittenLabel, disagreements, label_of_each_family
from ..domain.owner_proposals import with_safe_merges
from ..domain.owners import OwnerMerges
from ..domain.progress import Progress, silent
from ..domain.runs import Recipe, Run, Setup
from ..domain.tree import ROOT, SEPARATOR, Tree
from ..domain.wording import counted, listed
from ..evaluation.evidence import Evidence
from ..evaluation.scored import ScoredFamilies
from ..evaluation.scores import score
from ..evaluation.splits import draw_examples
from ..features.corpus import Corpus, PreparedCorpus, present_setup
from ..features.keywords import keyword_hits
from ..jobs.remote_encoding import encode_for
from ..readers.source import Source
from ..readers.tables.labels import read_labels
from ..readers.tables.writing import LIST_SEPARATOR, table_csv
from ..storage.atomic import write_whole
from ..storage.imports import for_import
from ..storage.library import drafted_project, new_folder, remember_opened
from ..storage.project import Project
from ..storage.publishing import publish_run
from ..storage.runs import chosen_recipe, published_run, save_run
from ..storage.tree_loading import load_tree, missing_categories, waiting_labels
from .explore import landscape_of
from .finished import is_finished, save_untrained, untrained_run
from .importing import add_labels, add_reading
from .reader_answers import add_answers
from .sorting_request import Request, request_of, usable_labels, with_reader_answers
from .train import hold_out_references, train_run, train_setup

__all__ = [
    "LIST_SEPARATOR",
    "Corpus",
    "notes_on",
    "remarks_on",
    "request_of",
    "score_list",
    "score_on",
    "sort_patents",
    "sort_to_file",
    "sorted_list",
    "with_reader_answers",
]


def sort_patents(
    request: Request, recipe: Recipe, progress: Progress = silent, scheduler: str = ""
) -> tuple[Landscape, Corpus]:
    """Train without a project, and keep nothing. A cluster may encode."""
    patents, labels = request.reading.patents, request.labels
    owner_merges = with_safe_merges(OwnerMerges(), (patent.assignee for patent in patents))
    prepared = PreparedCorpus.of(patents, owner_merges=owner_merges)
    if request.tree.takes_sets:
        labels = pooled_in_families(labels, prepared.families, request.tree)
    if request.per_class is not None:
        labels = draw_examples(labels, prepared.groups, request.tree, request.per_class, recipe.seed)
    setup = replace(prepared.setup(request.tree, labels), reader_answers=tuple(request.reader_answers))
    run = _run_of(request, setup, recipe, prepared, None, progress, scheduler)
    return Landscape(run, {patent.id: patent for patent in patents}, headings=request.reading.headings), prepared.corpus


def sort_to_file(
    request: Request,
    recipe: Recipe,
    out: Path,
    project_name: str,
    show: Callable[[Landscape, Corpus], None],
    progress: Progress,
    scheduler: str,
    scores_out: Path | None = None,
) -> list[str]:
    """Train, `show` the result, and write the sorted list and perhaps the scores. Returns remarks on unused labels.

    With a project's name, the request, the run and the files are all stored, or else none of them is.
    """
    if not project_name:
        landscape, corpus = sort_patents(request, recipe, progress, scheduler)
        show(landscape, corpus)
        write_whole(out, table_csv(sorted_list(landscape)))
        if scores_out:
            write_whole(scores_out, table_csv(score_list(landscape)))
        return []
    folder = request.project.folder if request.project else new_folder()
    with nullcontext(request.project) if request.project else drafted_project(folder, project_name) as project:
        remarks = _sort_in_project(project, request, recipe, out, scores_out, show, progress, scheduler)
    remember_opened(Project(folder))
    return remarks


def score_on(landscape: Landscape, answers: Source) -> tuple[list[Evidence], list[str]]:
    """Each facet's scores on the answers that the run did not learn from, and remarks on unused answers."""
    setup = landscape.run.whole.setup
    labels, passed_over = usable_labels(
        read_labels(answers, in_facets=setup.tree.faceted), setup.tree, landscape.patents.keys(), strict=True
    )
    known = label_of_each_family(labels, setup.families)
    truth = {row: label for row, label in known.items() if row not in setup.taught_rows and label.node != UNSURE}
    if not truth:
        raise InputError("The model learnt from every one of these answers, so none can score it.")
    statement = f"Scores from {counted(len(truth), 'answer')} that the model never saw."
    facets = (ScoredFamilies.of(predictions, truth) for predictions in landscape.run.whole.by_facet)
    return [
        Evidence("references", score(it), statement, it) if it.rows else Evidence("none", None, "Not scored")
        for it in facets
    ], passed_over


def remarks_on(run: Run, corpus: Corpus) -> list[str]:
    """Whatever deserves a second look in a run's labels, keywords and models."""
    warnings = [(o.node, text) for o in run.outcomes for text in (o.problem, *o.report.warnings) if text]
    return _doubts(run.whole.setup, corpus) + _once_each(warnings, run.setup.tree)


def notes_on(run: Run) -> list[str]:
    """What the models say of how they learnt, none of which calls for action."""
    return _once_each([(o.node, text) for o in run.outcomes for text in o.report.notes], run.setup.tree)


def _run_of(
    request: Request,
    setup: Setup,
    recipe: Recipe,
    prepared: PreparedCorpus,
    project: Project | None,
    progress: Progress,
    scheduler: str,
) -> Run:
    """A run that is not stored yet. A finished landscape is trained only if a method or its settings were chosen."""
    changes = {name: value for name, value in recipe.changes.items() if name != "encoder"}
    is_chosen = replace(recipe, changes=changes, seed=0) != Recipe() or request.per_class is not None
    if is_finished(setup) and not (request.train or request.reader or is_chosen):
        return untrained_run(setup, chosen_recipe(project) if project else recipe)
    if scheduler:
        encode_for(recipe, prepared.corpus, scheduler, progress)
    if request.reader:
        setup = request.reader.read(prepared.corpus, setup, recipe, project.brief.subject if project else "", progress)
    if project:
        return train_setup(project, setup, recipe, prepared, progress)
    return train_run(prepared.corpus, setup, recipe, None, progress)


def _doubts(setup: Setup, corpus: Corpus) -> list[str]:
    doubts = []
    if families := [" / ".join(members) for members in disagreements(setup.labels, setup.families, setup.tree)]:
        doubts.append(f"A family has one label, but these members’ labels disagree: {listed(families)}.")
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


def _sort_in_project(
    project: Project,
    request: Request,
    recipe: Recipe,
    out: Path,
    scores_out: Path | None,
    show: Callable[[Landscape, Corpus], None],
    progress: Progress,
    scheduler: str,
) -> list[str]:
    """The request is applied and rolled back, so that training holds no lock, and is applied again afterwards."""
    with project.on_trial():
        tree_before, labels_before, revision_before = project.tree(), project.labels(), project.patents_revision
        _take_tree(project, request)
        _add(project, request)
        prepared = PreparedCorpus.of_project(project)
        if request.per_class is not None:
            hold_out_references(project, prepared, request.per_class, recipe.seed)
        setup, patents = present_setup(project, prepared), {patent.id: patent for patent in project.patents()}

    run = _run_of(request, setup, recipe, prepared, project, progress, scheduler)
    landscape = Landscape(run, patents, headings=(*project.headings, *request.reading.headings))
    table = table_csv(sorted_list(landscape))
    show(landscape, prepared.corpus)

    with project.all_or_nothing():
        same_patents, waited = project.patents_revision == revision_before, waiting_labels(project)
        if setup.tree != tree_before != project.tree():
            raise _changed_meanwhile("tree")
        labelled = {label.patent_id for label in set(project.labels().values()) ^ set(labels_before.values())}
        importer = for_import(project, listed(request.reading.files) or "The classify command")
        if setup.tree != tree_before:
            load_tree(importer, setup.tree)
        with _keeping_labels(project, labelled):
            unused, notices = _add(importer, request)
            if request.per_class is not None:
                hold_out_references(project, prepared, request.per_class, recipe.seed)
        if not patents.keys() <= set(project.patent_ids()):
            raise _changed_meanwhile("patents")
        add_answers(project, setup.tree, run.setup.reader_answers[len(setup.reader_answers) :])
        if same_patents:  # the revision that the run has was rolled back
            run = replace(run, setup=replace(run.setup, patents_revision=project.patents_revision))
        run_id = save_run(project, run) if run.summary.trained else save_untrained(project, run)
        if published_run(project) is None:
            publish_run(project, run_id)
        remarks = notices + _set_aside(project, waited, unused)
        if scores_out:  # with the project's audit, if it has one
            write_whole(scores_out, table_csv(score_list(landscape_of(project, run, patents))))
        write_whole(out, table)
    return remarks


def _take_tree(project: Project, request: Request) -> None:
    """Load the request's tree if it is a new one. The project's may have been edited since the request was read."""
    if request.tree in (request.project_tree, project.tree()):
        return
    if project.tree() != request.project_tree:
        raise _changed_meanwhile("tree")
    load_tree(project, request.tree)


def _add(project: Project, request: Request) -> tuple[list[Unmatched], list[str]]:
    """Returns the labels that were not used, and notices of patents that were renamed or brought back."""
    added = add_reading(project, request.reading)
    if added.notices and request.file_labels:
        raise InputError(f"The labels file could mean either of two patents, so nothing was saved. {added.notices[0]}")
    if added.notices and request.reader_answers:
        raise InputError(f"The answers could mean either of two patents, so nothing was saved. {added.notices[0]}")
    add_answers(project, project.tree(), request.reader_answers)
    notices = [*added.notices, *added.updates]
    if back := added.patents.returned:
        notices.append(f"Brought back {counted(len(back), 'removed patent')}: {listed(back)}.")
    return added.unmatched + (add_labels(project, request.file_labels)[1] if request.file_labels else []), notices


@contextmanager
def _keeping_labels(project: Project, patent_ids: Collection[str]) -> Iterator[None]:
    """Give these patents back the labels that they have now. They are newer than the request."""
    kept = project.labels()
    yield
    labels = project.labels()
    if overridden := [id_ for id_ in patent_ids if labels.get(id_) != kept.get(id_)]:
        with project.change("Keep the labels that were given during the training") as change:
            change.unlabel(id_ for id_ in overridden if id_ not in kept)
            change.label(kept[id_] for id_ in overridden if id_ in kept)


def _changed_meanwhile(what: str) -> InputError:
    return InputError(f"Somebody changed the project's {what} meanwhile, so nothing was saved. Run it again.")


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
        if ids := [e.label.patent_id for e in unused if e.reason == reason and e.label.patent_id in held]:
            remarks.append(f"Passed over {counted(len(ids), 'label')}: {listed(ids)}. {reason}")
    return remarks
