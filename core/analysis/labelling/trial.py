"""A scratch what-if: one more category, tried on a landscape without storing anything."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...domain.errors import InputError
from ...domain.labels import Label
from ...domain.tree import Tree
from ...domain.tree_edits import add_node
from ...features.corpus import PreparedCorpus
from ...methods.instant.method import InstantSettings
from ..landscape import Landscape
from .search import like_its_words
from .working_model import WorkingModel


@dataclass(frozen=True, eq=False)
class CategoryTrial:
    """The landscape as it would be. Only the families that enter the new category have moved."""

    tree: Tree
    node: str
    counts: Counter[str]
    gathered: pd.DataFrame  # the landscape's rows, as they stood there, the likeliest first
    candidates: list[int]  # rows to tick, the closest to its name and keywords first


def try_category(
    landscape: Landscape,
    prepared: PreparedCorpus,
    settings: InstantSettings,
    parent: str,
    name: str,
    keywords: Iterable[str],
    ticked: Collection[int] = (),
) -> CategoryTrial:
    """Refit Instant with the new category and the ticked rows as its examples.

    An earlier label does not hold a family back: whoever gave it did not have this category to choose.
    """
    edit, setup = add_node(landscape.tree, parent, name, keywords), landscape.run.setup
    ticks = [Label(setup.families[row][0], edit.node, chosen_by="search") for row in ticked]
    setup = replace(setup, tree=edit.tree, labels=(*map(edit.carry, landscape.labels.values()), *ticks))
    model = WorkingModel.fit(prepared, setup, settings)
    if model.problem:
        raise InputError(f"The category cannot be tried: {model.problem}")

    families, predictions = landscape.families, model.predictions
    candidates = like_its_words(prepared.corpus, model.space, edit.tree, edit.node, families.index.to_numpy())
    chances = pd.Series(predictions.under([edit.node])[:, 0]).loc[families.index]
    order = chances.sort_values(ascending=False, kind="stable").index
    entering = (pd.Series(predictions.best()).loc[order] == edit.node) | np.isin(order, list(ticked))
    gathered = families.loc[order[entering]]
    places = families["node"].mask(families.index.isin(gathered.index), edit.node)
    return CategoryTrial(edit.tree, edit.node, edit.tree.totals(places.tolist()), gathered, candidates)
