"""Every internal name that these tests use. When code moves, this file follows, and its results stay the same."""

from io import BytesIO
from types import SimpleNamespace

from PIL import Image

from core.analysis.drawings import load_results
from core.analysis.sorted_list import sorted_list
from core.cli.main import main
from core.domain.progress import silent
from core.jobs import queue
from core.methods.table import method_named
from core.readers.samples import nuclear
from core.services import train
from core.services.drawings import sort_project
from core.services.experiment import list_experiments, load_experiment
from core.services.explore import landscape_of, published_landscape
from core.services.tag import tagger_names
from core.services.tag_text import as_patent, tag_patent
from core.services.tasks import handler_of
from core.storage import cleaning, figures, runs
from core.storage.folders import SOURCE_ROOT
from core.storage.library import project_named
from core.storage.tree_loading import WAITING_LABELS

__all__ = ["SOURCE_ROOT", "main", "project_named", "sort_new_patents", "tagger_names"]


def package():
    """What `import patentgrove` gives. The wheel nests `core` in it."""
    source = (SOURCE_ROOT / "distribution" / "patentgrove.py").read_text("utf-8")
    exec(source.replace("from .", "from "), names := {})
    return SimpleNamespace(**{name: names[name] for name in names["__all__"]})


def setting_names(method):
    return vars(method_named(method).settings()).keys()


def download_real_sample():
    nuclear.read_sample()


def typed(project):
    """What people entered, apart from labels and figures."""
    tree, brief, merges = project.tree(), project.brief, project.read(cleaning.OWNER_MERGES)
    return {
        "brief": [brief.client, brief.competitors, brief.query, brief.database, brief.data_date, brief.withheld_codes],
        "tree": [[tree.path(node), tree[node].keywords, tree[node].note] for node in tree.walk()],
        "waiting labels": [[label.patent_id, label.category] for label in project.read(WAITING_LABELS)],
        "owners": [merges.merged(name) for name in ("POMONA WORKS LTD", "Quince & Co", "Medlar AB")],
        "identical text joins families": project.read(cleaning.FAMILY_RULE).identical_text,
        "chosen settings": runs.chosen_recipe(project).changes,
    }


def patents(project):
    return [
        [p.id, p.title, p.abstract, p.assignee, p.priority_date, p.family_id, p.cpc, p.origin_of("cpc")]
        for p in project.patents()
    ]


def labels(project):
    return sorted([id_, it.node, it.role, it.chosen_by, "".join(it.others)] for id_, it in project.labels().items())


def undo(project):
    """Take back the last change and give its summary, or None if there is none."""
    return (change := project.last_change()) and project.undo(change[0]) and change[1]


def redo(project):
    return (change := project.last_undone()) and project.redo(change[0]) and change[1]


def run_list(project):
    published = runs.published_run(project)
    return [
        [r.id, r.name, r.summary.recipe.method, r.summary.recipe.mode, r.id == published]
        for r in runs.list_runs(project)
    ]


def result(project, run_id=None):
    """The table of `result.csv`, for a run with today's labels or else for the published one."""
    return sorted_list(_landscape(project, run_id))


def scores(project, run_id=None):
    """Their source, then macro F1 and accuracy with their intervals."""
    evidence = _landscape(project, run_id).evidence
    leaves = evidence.scores.leaves
    return [evidence.source, *([it.value, it.low, it.high] for it in (leaves.macro_f1, leaves.micro_f1))]


def experiments(project):
    trials = (trial for number in list_experiments(project) for trial in load_experiment(project, number).trials)
    return [[trial.recipe.method, trial.per_class, trial.scores.leaves.macro_f1.value] for trial in trials]


def tags(project, text):
    """What the newest tagger makes of a text."""
    folder = project.models_folder / tagger_names(project)[0]
    return [[tag.code, tag.score] for tag in tag_patent(folder, as_patent(text))]


def drawings(project, sorted_again=False):
    """Each figure with its size, a person's concept and the model's guess."""
    if sorted_again:
        sort_project(project)
    concepts, results = figures.concepts(project), load_results(project)
    size = {f.id: Image.open(BytesIO(figures.image(project, f))).size for f in figures.figures(project)}
    return [
        [f.file, f.caption, f.patent, size[f.id], concepts.get(f.id, ""), *results.guess(f)]
        for f in figures.figures(project)
    ]


def figures_learnt_from(project):
    return load_results(project).record.labels


def jobs(project):
    """The project's jobs by title. Each has `id`, `status`, `message` and `active`."""
    return {job.title: job for job in queue.list_jobs(project.id)}


def work_of(job):
    """What a worker would do for a job, to be called in this process."""
    handler = handler_of(job.handler)
    return lambda: handler(job.payload, silent)


def _landscape(project, run_id):
    by_id = {patent.id: patent for patent in project.patents()}
    return (
        landscape_of(project, runs.load_run(project, run_id), by_id) if run_id else published_landscape(project, by_id)
    )


def sort_new_patents(project, run_id):
    return train.sort_new_patents(project, run_id, anyway=True)
