"""Training, keeping and using code taggers. Each tagger of a project is one folder among its models."""

import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from ..domain.codes import code_parts, lineage
from ..domain.errors import InputError
from ..domain.families import family_record, group_families
from ..domain.labels import label_of_each_family
from ..domain.patents import Patent, Scheme
from ..domain.progress import Progress, Step, silent
from ..domain.wording import counted, listed
from ..evaluation.tagging import train_tagger
from ..features.corpus import PreparedCorpus
from ..jobs import queue
from ..methods.table import method_named
from ..methods.tagging.contract import LEAST_FAMILIES, has_text, prepare_task
from ..methods.tagging.table import MODELS
from ..methods.tagging.tagger import Card, Tagger, TaggerRecipe
from ..readers.code_titles import added_titles, built_in_names, names_for, read_title_list, titles_for
from ..readers.files import read_openings
from ..readers.source import Source
from ..readers.tables.writing import table_csv
from ..storage.atomic import delete_folder, delete_leftover, disk_faults, whole_or_absent
from ..storage.audits import audited_patent_ids, with_relatives
from ..storage.cleaning import FAMILY_RULE
from ..storage.library import open_project
from ..storage.model_folders import TAGGER_PREFIX, tagger_behind
from ..storage.predicted_codes import (
    TrainedOnScoredFamilies,
    TrainingFamilies,
    fillings,
    remove_predicted_codes,
    set_predicted_codes,
)
from ..storage.project import Project
from ..storage.runs import choose_recipe, chosen_recipe, list_runs
from ..storage.server_paths import check_models_in, require_own_computer

__all__ = [
    "ENCODER_METHODS",
    "JOB_KIND",
    "MODELS",
    "Card",
    "TaggerRecipe",
    "TaggerRequest",
    "added_titles",
    "built_in_names",
    "choose_labellr",
    "count_without_codes",
    "delete_tagger",
    "has_text",
    "is_busy",
    "names_for",
    "needs_labelled_families",
    "read_title_list",
    "remove_predicted_codes",
    "start_method_from",
    "submit_filling",
    "submit_tagger",
    "table_csv",
    "tagger_names",
    "titles_for",
]

JOB_KIND = "tagging"
# The sorting methods that can start from a fine-tuned tagger's encoder, with their labels.
ENCODER_METHODS = {name: method_named(name).label for name in ("mixtext", "finetuned-bert")}


@dataclass(frozen=True)
class TaggerRequest:
    """A tagger to train. Without files, it learns from the project's own patents."""

    recipe: TaggerRecipe
    files: dict[str, str]  # each path, with the name that the user knows it by
    leave_out_labelled: bool = True


def tagger_names(project: Project) -> list[str]:
    """The folder names of the project's taggers, newest first."""
    return sorted((folder.name for folder in project.models_folder.glob(f"{TAGGER_PREFIX}*")), reverse=True)


def train_for_project(project: Project, request: TaggerRequest, progress: Progress = silent) -> str:
    """Train a tagger, keep it in the project and return its name. It never learns a code that the project withholds."""
    progress(Step("Reading the patents"))
    own = project.patents()
    patents, notes = _read(request.files, progress) if request.files else (own, [])
    rule = project.read(FAMILY_RULE)
    families = PreparedCorpus.of(patents, rule, withheld_codes=project.brief.withheld_codes).corpus.patents
    if request.leave_out_labelled:
        # Examples too, because cross-validation and experiments score on them.
        ids = with_relatives(project.labels().keys() | audited_patent_ids(project), group_families(own, rule))
        reserved = TrainingFamilies.of(patent for patent in own if patent.id in ids)
        free = [family for family in families if not reserved.covers(family)]
        if left_out := len(families) - len(free):
            notes.append(f"Left out {counted(left_out, 'labelled or audited family')}.")
        if len(free) < LEAST_FAMILIES <= len(families):
            raise InputError(
                f"{notes[-1]} That leaves too few to learn from. Train on other patents, or keep the labelled "
                "families in; the tagger can then tag texts, but not feed a scored run."
            )
        families = free

    source = listed(list(request.files.values()), 2) or "this project"
    tagger = train_tagger(families, request.recipe, source, titles_for(project), progress)
    tagger = replace(tagger, card=replace(tagger.card, notes=(*notes, *tagger.card.notes)))
    name = f"{TAGGER_PREFIX}{time.time_ns():x}"
    with whole_or_absent(project.models_folder / name) as draft:
        tagger.save(draft)
    return name


def submit_tagger(
    project: Project,
    request: TaggerRequest,
    device: str,
    uploads: Sequence[tuple[str, bytes]],
    prepared: PreparedCorpus,
) -> int:
    """Queue `train_for_project`. Uploads, as names and contents, stay in the project's folder until it succeeds."""
    recipe = request.recipe
    _ = recipe.settings  # bad settings and too few codes are refused here, and not by a job that fails
    check_models_in(recipe.changes)
    if request.files:
        require_own_computer()
    elif not uploads:
        prepare_task(prepared.corpus.patents, recipe.scheme, recipe.level)
    _clear_stopped_jobs(project)
    files = dict(request.files)
    for name, content in uploads:
        with disk_faults(_uploads(project)):
            _uploads(project).mkdir(exist_ok=True)
            (file := _uploads(project) / uuid.uuid4().hex).write_bytes(content)
        files[str(file)] = name
    payload = {"project": project.id, "order": replace(request, files=files)}
    return queue.submit(project.id, JOB_KIND, "Training a code tagger", tagger_job, payload, device)


def tagger_job(payload: dict[str, Any], progress: Progress) -> str:
    """The worker's side of `submit_tagger`."""
    project = open_project(payload["project"])
    name = train_for_project(project, msgspec.convert(payload["order"], TaggerRequest), progress)
    delete_leftover(_uploads(project))
    return name


def fill_codes(project: Project, name: str, progress: Progress = silent) -> int:
    """Store a tagger's likely codes in place of any predicted before, and return how many families got some."""
    tagger = Tagger.load(project.models_folder / name)
    scheme, withheld = tagger.card.recipe.scheme, set(project.brief.withheld_codes)
    _require_fair(project, tagger.exposure)
    lacking = _without_codes(project, scheme)
    if not lacking:
        raise InputError(f"Every family that has a text already has {scheme.upper()} codes.")
    predicted = {
        family: tuple(tag.code for tag in tags if tag.likely and withheld.isdisjoint(code_parts(tag.code)))
        for family, tags in zip(lacking, tagger.tag(list(lacking.values()), progress), strict=True)
    }
    set_predicted_codes(project, scheme, {id_: codes for ids, codes in predicted.items() if codes for id_ in ids}, name)
    return sum(map(bool, predicted.values()))


def submit_filling(project: Project, name: str, device: str) -> int:
    """Queue `fill_codes`."""
    _clear_stopped_jobs(project)
    payload = {"project": project.id, "tagger": name}
    return queue.submit(project.id, JOB_KIND, "Filling in codes", filling_job, payload, device)


def filling_job(payload: dict[str, Any], progress: Progress) -> int:
    """The worker's side of `submit_filling`."""
    return fill_codes(open_project(payload["project"]), payload["tagger"], progress)


def delete_tagger(project: Project, name: str) -> None:
    """Remove a tagger for good, unless something in the project still depends on it."""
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
    delete_folder(project.models_folder / name)


def start_method_from(project: Project, name: str, method: str) -> None:
    """Choose a method for the next run, with a fine-tuned tagger's encoder as its language model."""
    folder = project.models_folder / name
    if not Card.load(folder).recipe.kind.trains_encoder:
        raise InputError("Only a fine-tuned BERT tagger has a language model of its own.")
    _require_fair(project, TrainingFamilies.in_folder(folder))
    _choose_method(project, method, {"encoder": str(folder)})


def choose_labellr(project: Project, scheme: Scheme) -> None:
    """Make LabelLR the next run's method, and have it read this scheme."""
    _choose_method(project, "labellr", {"use_ipc": True} if scheme == "ipc" else {})


def is_busy(project: Project) -> bool:
    """Whether a tagger is being trained, or is filling in codes."""
    return queue.is_busy(project.id, JOB_KIND)


def predicted_codes_table(patents: Iterable[Patent], scheme: Scheme, names: Mapping[str, str]) -> pd.DataFrame:
    """A row for each code that was filled in."""
    rows = (
        (patent.id, patent.title, code, names.get(lineage(code)[-1], ""))
        for patent in patents
        if patent.origin_of(scheme) == "predicted"
        for code in getattr(patent, scheme)
    )
    return pd.DataFrame(rows, columns=["Number", "Title", f"Predicted {scheme.upper()} code", "Title of the code"])


def needs_labelled_families(project: Project, prepared: PreparedCorpus) -> bool:
    """Whether the project has enough families to train a tagger only if the labelled ones are included."""
    labelled = label_of_each_family(project.labels().values(), prepared.families)
    return len(prepared.families) - len(labelled) < LEAST_FAMILIES <= len(prepared.families)


def count_without_codes(project: Project, scheme: Scheme) -> int:
    """How many families `fill_codes` would predict codes for."""
    return len(_without_codes(project, scheme))


def _choose_method(project: Project, method: str, changes: dict[str, Any]) -> None:
    recipe = chosen_recipe(project)
    kept = recipe.changes if recipe.method == method else {}
    choose_recipe(project, replace(recipe, method=method, changes=kept | changes))


def _clear_stopped_jobs(project: Project) -> None:
    _require_idle(project, JOB_KIND)
    queue.remove_jobs(project.id, JOB_KIND)
    delete_leftover(_uploads(project))


def _without_codes(project: Project, scheme: Scheme) -> dict[tuple[str, ...], Patent]:
    """The families, with their records, that have a text and no codes but predicted ones."""
    by_id = {patent.id: patent for patent in project.patents()}
    families = group_families(list(by_id.values()), project.read(FAMILY_RULE))
    records = {family: family_record([by_id[id_] for id_ in family]) for family in families}
    return {family: record for family, record in records.items() if has_text(record) and not record.given_codes(scheme)}


def _require_fair(project: Project, exposure: TrainingFamilies) -> None:
    """Refuse a tagger that has learnt from a family which scores the project's runs."""
    scoring = {id_ for id_, label in project.labels().items() if label.role != "example"} | audited_patent_ids(project)
    patents = project.patents()
    seen = {patent.id for patent in patents if exposure.covers(patent)}
    families = group_families(patents, project.read(FAMILY_RULE))
    if count := sum(not scoring.isdisjoint(family) and not seen.isdisjoint(family) for family in families):
        raise TrainedOnScoredFamilies(count, "Train a tagger that leaves the labelled and audited families out.")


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
