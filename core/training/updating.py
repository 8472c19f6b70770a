"""Bringing files into a project and training on them, as one transaction."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ..errors import InputError
from ..landscape.view import Landscape
from ..progress import Progress, silent
from ..project.importing import add_labels, add_reading, waiting_labels
from ..project.runs import Recipe, published_run, save_run
from ..project.runs.publishing import publish_run
from ..project.store import Project
from ..project.trees import load_tree, missing_categories
from ..sources.reading import Reading
from ..tree.labels import Unmatched, WrittenLabel
from ..tree.model import SEPARATOR, Tree
from ..wording import counted, listed
from .material import Material
from .projects import hold_out_references, present_setup, train_setup
from .remote_encoding import encode_for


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
    deliver: Callable[[Landscape, Material], Callable[[], None]],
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
        material = Material.of_project(project)
        if update.per_class is not None:
            hold_out_references(project, material, update.per_class, recipe.seed)
        setup, patents = present_setup(project, material), {patent.id: patent for patent in project.patents()}

    if scheduler:
        encode_for(recipe, material.corpus, scheduler, progress)
    run = train_setup(project, setup, recipe, material, progress)
    finish = deliver(Landscape(run, patents), material)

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
                hold_out_references(project, material, update.per_class, recipe.seed)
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
