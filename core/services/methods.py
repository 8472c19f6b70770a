"""Choosing a method and its settings: what each needs, and how long it takes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from ..domain.errors import InputError
from ..domain.runs import Recipe, Setup
from ..domain.tree import Tree
from ..domain.wording import counted
from ..features.corpus import Corpus
from ..features.devices import Device, probe_device, suggested_encoders
from ..features.embedding import AUTOMATIC, MULTILINGUAL_ENCODER, NO_ENCODER
from ..features.keywords import keyword_hits
from ..features.libraries import torch_is_pending
from ..methods.contract import Need, Workload
from ..methods.runner import refusal_of_sets
from ..methods.table import METHODS, needs_worker, settings_of
from ..methods.tasks import model_name, teaches_off_topic
from ..storage.computer import stored_check
from ..storage.model_folders import encoder_in_words, tagger_behind
from ..storage.project import Project
from ..storage.runs import adjust_recipe, choose_recipe, chosen_recipe
from ..storage.server_paths import check_models_in

__all__ = [
    "METHODS",
    "Device",
    "adjust_recipe",
    "can_sort",
    "checked_recipe",
    "chosen_recipe",
    "encoder_choices",
    "encoder_in_words",
    "limit_on_sets",
    "model_name",
    "probe_device",
    "requirements",
    "save_settings",
    "seconds_for",
    "settings_of",
    "tagger_behind",
    "torch_is_pending",
    "unfound_keywords",
]

MANY_EXAMPLES = 30


@dataclass(frozen=True)
class Requirement:
    """One need of a method, and what the project has of it."""

    need: str
    met: bool
    found: str


def requirements(corpus: Corpus, setup: Setup, chosen: Recipe | None = None) -> dict[Need, Requirement]:
    """Every need that a method can state, checked against a project. IPC codes count if `chosen` reads them."""
    use_ipc = chosen is not None and chosen.changes.get("use_ipc") is True
    leaves, patents = setup.tree.leaves(), corpus.patents
    examples = setup.labelled("example")
    per_node = Counter(node for label in examples.values() for node in label.counted_in(setup.tree))
    taught = sum(per_node[leaf] > 0 for leaf in leaves)
    described = sum(bool(setup.tree.keywords(leaf)) for leaf in leaves)
    either = sum(bool(per_node[leaf] or setup.tree.keywords(leaf)) for leaf in leaves)
    with_text = sum(bool(patent.title or patent.abstract or patent.description or patent.claims) for patent in patents)
    judged = [patents[row] for row in examples] or patents
    coded = sum(bool(patent.cpc or (use_ipc and patent.ipc)) for patent in judged)
    mean = per_node.total() / max(1, len(leaves))
    of_leaves = f"of {counted(len(leaves), 'category')}"
    return {
        "text": Requirement("Text", with_text > 0, f"{with_text:,} of {len(patents):,} families"),
        "keywords": Requirement("Keywords", described > 1, f"{described} {of_leaves}"),
        "examples": Requirement("Examples", len(per_node) > 1, f"{taught} {of_leaves}"),
        "keywords or examples": Requirement("Keywords or examples", either > 0, f"{either} {of_leaves}"),
        "many examples": Requirement(f"{MANY_EXAMPLES}+ examples a category", mean >= MANY_EXAMPLES, f"{mean:.0f}"),
        "codes": Requirement(
            "CPC or IPC codes" if use_ipc else "CPC codes",
            coded > len(judged) / 2,
            f"{coded:,} of {len(judged):,} {'examples' if examples else 'families'}"
            + " have any that are not withheld" * bool(setup.withheld_codes),
        ),
    }


def limit_on_sets(method: str, tree: Tree) -> str:
    """What a method leaves unsorted because a family may have several categories there. Empty if nothing."""
    if not (refusal := refusal_of_sets(METHODS[method], tree)):
        return ""
    left = f"It leaves {tree.quoted(id_ for id_ in tree.facets if id_ in tree.several)} unsorted. "
    return f"{refusal.problem} {left * can_sort(method, tree)}{refusal.remedy}"


def can_sort(method: str, tree: Tree) -> bool:
    """Whether a method can sort any facet of a tree."""
    return bool(METHODS[method].set_trainer or tree.facets.keys() - tree.several)


def unfound_keywords(corpus: Corpus, setup: Setup, recipe: Recipe) -> list[str]:
    """The keywords that no patent contains, of the categories that a recipe would learn from keywords alone."""
    if not any("keywords" in need for need in METHODS[recipe.method].needs):
        return []
    tree, examples = setup.tree, setup.labelled("example") if METHODS[recipe.method].reads_examples else {}
    taught = {node for label in examples.values() for node in label.counted_in(tree)}
    untaught = [node for node in tree.nodes if not taught.issuperset(tree.leaves(node.id))]
    hits = keyword_hits(corpus, (word for node in untaught for word in node.keywords))
    return [word for word, count in hits.items() if not count]


def seconds_for(recipe: Recipe, setup: Setup, device: Device, examples_of_each_fit: Sequence[int] = ()) -> float:
    """A rough time with nothing cached: of one training on the setup, or of several that share their reading."""
    tree, fits = setup.tree, examples_of_each_fit or [len(setup.labelled("example"))]
    single = [facet for facet in tree.facets.values() if not facet.takes_several]
    splits = sum(len(facet.children(parent)) > 1 for facet in single for parent in facet.parents())
    tasks = splits if recipe.mode == "tree" else len(single)
    tasks += bool(tree.several and METHODS[recipe.method].set_trainer) + (tree.takes_sets and teaches_off_topic(setup))
    work = Workload(device, len(setup.families), round(sum(fits) / len(fits)), max(1, tasks), len(fits), not single)
    return METHODS[recipe.method].seconds(settings_of(recipe), replace(work, check=stored_check(device.identity)))


def encoder_choices(recipe: Recipe, device: Device | None) -> list[str]:
    """The language models that are practical on the device and, where the method can go without one, none."""
    suggested = [encoder.name for encoder in suggested_encoders(device)] if device else []
    return [AUTOMATIC, *suggested, MULTILINGUAL_ENCODER, NO_ENCODER] if recipe.method == "instant" else suggested


def save_settings(project: Project, recipe: Recipe, values: Mapping[str, Any]) -> None:
    """Choose a recipe with these settings, or raise if it cannot run. Only what differs from the preset is stored."""
    preset = msgspec.to_builtins(METHODS[recipe.method].settings(recipe.preset))
    recipe = replace(recipe, changes={name: value for name, value in values.items() if value != preset[name]})
    check_models_in(recipe.changes)
    needs_worker(recipe)  # checks the settings, and an ensemble's members
    choose_recipe(project, recipe)


def checked_recipe(recipe: Recipe, where_known: Mapping[str, Any]) -> Recipe:
    """A recipe that can run. It also gets those of the changes `where_known` that its method has a setting for."""
    method = METHODS[recipe.method]
    known = {name: value for name, value in where_known.items() if value and hasattr(method.settings(), name)}
    recipe = replace(recipe, changes=known | recipe.changes)
    if needs_worker(recipe) and (encoder := recipe.changes.get("encoder")) in (NO_ENCODER, AUTOMATIC):
        raise InputError(f"{method.label} needs a language model. “--encoder {encoder}” goes with Instant.")
    return recipe
