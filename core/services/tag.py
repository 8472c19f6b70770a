"""A project's taggers: training them as jobs, listing and deleting them. Each is one folder among its models."""

import shutil
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from ..domain.codes import code_parts
from ..domain.errors import InputError
from ..domain.families import FamilyRule, family_record, group_families
from ..domain.patents import Patent, Scheme
from ..domain.progress import Progress, Step, silent
from ..domain.wording import counted, listed
from ..evaluation.tagging import train_tagger
from ..features.corpus import PreparedCorpus
from ..jobs import queue
from ..methods.tagging.contract import LEAST_FAMILIES, has_text
from ..methods.tagging.tagger import Card, Tagger, TaggerRecipe
from ..readers.files import read_openings
from ..readers.source import Source
from ..storage.audits import audited_patent_ids, with_relatives
from ..storage.cleaning import FAMILY_RULE
from ..storage.folders import discard, disk_faults, whole_or_absent
from ..storage.library import open_project
from ..storage.predicted_codes import AlreadySeen, Exposure, fillings, set_predicted_codes
from ..storage.project import TAGGER_PREFIX, Project, tagger_behind
from ..storage.runs import choose_recipe, chosen_recipe, list_runs
from .code_titles import titles_for

JOB_KIND = "tagging"


@dataclass(frozen=True)
class Order:
    """A tagger to train. Without files, it learns from the project's own patents."""

    recipe: TaggerRecipe
    files: dict[str, str]  # each path, with the name that the user knows it by
    leave_out_labelled: bool = True


def tagger_names(project: Project) -> list[str]:
    """The folder names of the project's taggers, newest first."""
    return sorted((folder.name for folder in project.models_folder.glob(f"{TAGGER_PREFIX}*")), reverse=True)


def train_for_project(project: Project, order: Order, progress: Progress = silent) -> str:
    """Train a tagger, keep it in the project and return its name. It never learns a code that the project withholds."""
    progress(Step("Reading the patents"))
    own = project.patents()
    patents, notes = _read(order.files, progress) if order.files else (own, [])
    families = PreparedCorpus.of(
        patents, project.read(FAMILY_RULE), withheld_codes=project.brief.withheld_codes
    ).corpus.patents
    if order.leave_out_labelled:
        reserved = Exposure.of(_labelled_or_audited(project, own))
        free = [family for family in families if not reserved.covers(family)]
        if left_out := len(families) - len(free):
            notes.append(f"Left out {counted(left_out, 'labelled or audited family', 'labelled or audited families')}.")
        if len(free) < LEAST_FAMILIES <= len(families):
            raise InputError(
                f"{notes[-1]} That leaves too few to learn from. Train on other patents, or keep the labelled "
                "families in; the tagger can then tag texts, but not feed a scored run."
            )
        families = free

    source = listed(list(order.files.values()), 2) or "this project"
    tagger = train_tagger(families, order.recipe, source, titles_for(project), progress)
    tagger = replace(tagger, card=replace(tagger.card, notes=(*notes, *tagger.card.notes)))
    name = f"{TAGGER_PREFIX}{time.time_ns():x}"
    with whole_or_absent(project.models_folder / name) as draft:
        tagger.save(draft)
    return name


def submit_tagger(project: Project, order: Order, device: str, uploads: Sequence[tuple[str, bytes]] = ()) -> int:
    """Queue `train_for_project`. Uploads, as names and contents, lie in the project's folder until it has succeeded."""
    order.recipe.kind.settings(order.recipe.changes)  # so that a mistake is refused now
    clear_stopped_jobs(project)
    files = dict(order.files)
    for name, content in uploads:
        with disk_faults(_uploads(project)):
            _uploads(project).mkdir(exist_ok=True)
            (file := _uploads(project) / uuid.uuid4().hex).write_bytes(content)
        files[str(file)] = name
    payload = {"project": project.id, "order": replace(order, files=files)}
    return queue.submit(project.id, JOB_KIND, "Training a code tagger", tagger_job, payload, device)


def tagger_job(payload: dict[str, Any], progress: Progress) -> str:
    """The worker's side of `submit_tagger`."""
    project = open_project(payload["project"])
    name = train_for_project(project, msgspec.convert(payload["order"], Order), progress)
    shutil.rmtree(_uploads(project), ignore_errors=True)
    return name


def is_at_work(project: Project) -> bool:
    """Whether a tagger is being trained, or is filling in codes."""
    return any(job.active for job in queue.list_jobs(project.id, JOB_KIND))


def clear_stopped_jobs(project: Project) -> None:
    """Make way for the next job, or refuse while one is at work."""
    _require_idle(project, JOB_KIND)
    for job in queue.list_jobs(project.id, JOB_KIND):
        queue.remove(job.id)
    shutil.rmtree(_uploads(project), ignore_errors=True)


def delete_tagger(project: Project, name: str) -> None:
    """Remove a tagger for good, unless something in the project still rests on it."""
    if name not in tagger_names(project):
        raise InputError("That tagger is no longer in the project.")
    _require_idle(project, None)
    if any(filling.tagger == name for filling in fillings(project).values()):
        raise InputError("This tagger predicted some of the project's codes. Remove those first.")
    if tagger_behind(chosen_recipe(project).changes.get("encoder")) == name:
        raise InputError("The chosen method starts from this tagger's language model. Change that on the Methods page.")
    if runs := [run.id for run in list_runs(project) if tagger_behind(run.summary.settings.get("encoder")) == name]:
        raise InputError(
            f"Run {runs[0]} started from this tagger's language model, and needs it to be repeated or extended. "
            "Delete that run first, on the Compare page."
        )
    discard(project.models_folder / name)


def start_method_from(project: Project, name: str, method: str) -> None:
    """Choose a method for the next run, with a fine-tuned tagger's encoder as its language model."""
    folder, recipe = project.models_folder / name, chosen_recipe(project)
    if not Card.load(folder).recipe.kind.trains_encoder:
        raise InputError("Only a fine-tuned BERT tagger has a language model of its own.")
    require_fair(project, Exposure.in_folder(folder))
    kept = recipe.changes if recipe.method == method else {}
    choose_recipe(project, replace(recipe, method=method, changes=kept | {"encoder": str(folder)}))


def require_fair(project: Project, exposure: Exposure) -> None:
    """Refuse a tagger that has learnt from a family which scores the project's runs."""
    scoring = {id_ for id_, label in project.labels().items() if label.role != "example"} | audited_patent_ids(project)
    patents = project.patents()
    seen = {patent.id for patent in patents if exposure.covers(patent)}
    families = group_families(patents, project.read(FAMILY_RULE))
    if count := sum(not scoring.isdisjoint(family) and not seen.isdisjoint(family) for family in families):
        raise AlreadySeen(count, "Train a tagger that leaves the labelled and audited families out.")


def _labelled_or_audited(project: Project, patents: Sequence[Patent]) -> list[Patent]:
    """Examples too, because cross-validation and experiments score on them."""
    chosen = project.labels().keys() | audited_patent_ids(project)
    families = group_families(patents, project.read(FAMILY_RULE))
    members = with_relatives(chosen, families)
    return [patent for patent in patents if patent.id in members]


def _read(files: Mapping[str, str], progress: Progress) -> tuple[list[Patent], list[str]]:
    reading = read_openings([Source(name, Path(path)) for path, name in files.items()], progress)
    if not (rejected := reading.rejections):
        return reading.patents, []
    first = f"{rejected[0].source}, row {rejected[0].row}: {rejected[0].reason}"
    return reading.patents, [f"{counted(len(rejected), 'row')} could not be read. The first is {first}"]


def _require_idle(project: Project, kind: str | None) -> None:
    if queue.is_busy(project.id, kind):
        raise InputError("Wait until this project's background work has ended, or cancel it.")


def _uploads(project: Project) -> Path:
    return project.folder / "tagger-uploads"


def families_without_codes(
    patents: Sequence[Patent], rule: FamilyRule, scheme: Scheme
) -> dict[tuple[str, ...], Patent]:
    """The families, with their records, that have a text and no codes but predicted ones."""
    by_id = {patent.id: patent for patent in patents}
    records = {family: family_record([by_id[id_] for id_ in family]) for family in group_families(patents, rule)}
    return {family: record for family, record in records.items() if has_text(record) and not record.given_codes(scheme)}


def fill_codes(project: Project, name: str, progress: Progress = silent) -> int:
    """Store a tagger's likely codes in place of any predicted before, and return how many families got some."""
    tagger = Tagger.load(project.models_folder / name)
    scheme, withheld = tagger.card.recipe.scheme, set(project.brief.withheld_codes)
    require_fair(project, tagger.exposure)
    lacking = families_without_codes(project.patents(), project.read(FAMILY_RULE), scheme)
    if not lacking:
        raise InputError(f"Every family that has a text already has {scheme.upper()} codes.")
    predicted = {
        family: tuple(tag.code for tag in tags if tag.likely and withheld.isdisjoint(code_parts(tag.code)))
        for family, tags in zip(lacking, tagger.tag(list(lacking.values()), progress), strict=True)
    }
    set_predicted_codes(project, scheme, {id_: codes for ids, codes in predicted.items() if codes for id_ in ids}, name)
    return sum(map(bool, predicted.values()))


def choose_labellr(project: Project, scheme: Scheme) -> None:
    """Make LabelLR the next run's method, and have it read this scheme."""
    recipe = chosen_recipe(project)
    kept = recipe.changes if recipe.method == "labellr" else {}
    reading = {"use_ipc": True} if scheme == "ipc" else {}
    choose_recipe(project, replace(recipe, method="labellr", changes=kept | reading))


def submit_filling(project: Project, name: str, device: str) -> int:
    """Queue `fill_codes`."""
    clear_stopped_jobs(project)
    payload = {"project": project.id, "tagger": name}
    return queue.submit(project.id, JOB_KIND, "Filling in codes", filling_job, payload, device)


def filling_job(payload: dict[str, Any], progress: Progress) -> int:
    """The worker's side of `submit_filling`."""
    return fill_codes(open_project(payload["project"]), payload["tagger"], progress)
