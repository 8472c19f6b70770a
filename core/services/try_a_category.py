"""Trying one more category on a landscape without storing anything."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from ..analysis.labelling.queue import like_its_words
from ..analysis.labelling.working_model import WorkingModel
from ..domain.errors import InputError
from ..domain.labels import Label
from ..domain.tree import Tree
from ..domain.tree_edits import add_node
from ..methods.instant.method import InstantSettings
from .similar import MapData

__all__ = ["CategoryTrial", "try_category"]


@dataclass(frozen=True, eq=False)
class CategoryTrial:
    """The landscape as it would be. Only the families that enter the new category have moved."""

    tree: Tree
    node: str
    counts: Counter[str]
    entering: pd.DataFrame  # the landscape's rows, as they stood there, the likeliest first
    candidates: list[int]  # rows to tick, the closest to its name and keywords first


def try_category(data: MapData, parent: str, name: str, keywords: str, ticked: Collection[int] = ()) -> CategoryTrial:
    """Refit Instant with the new category and the ticked rows as its examples.

    A labelled family may move too: whoever gave it did not have this category to choose.
    """
    landscape, prepared = data.landscape, data.prepared
    assert landscape is not None  # a category is tried on a run
    edit, setup = add_node(landscape.tree, parent, name, re.split(r"[,;]", keywords)), landscape.run.setup
    ticks = [Label(setup.families[row][0], edit.node, chosen_by="search") for row in ticked]
    setup = replace(setup, tree=edit.tree, labels=(*map(edit.carry, landscape.labels.values()), *ticks))
    model = WorkingModel.fit(prepared, setup, InstantSettings(data.space.encoder))
    if model.problem:
        raise InputError(f"The category cannot be tried: {model.problem}")

    families, predictions = landscape.families, model.predictions
    candidates = like_its_words(prepared.corpus, model.space, edit.tree, edit.node, families.index.to_numpy())
    chances = pd.Series(predictions.under([edit.node])[:, 0]).loc[families.index]
    order = chances.sort_values(ascending=False, kind="stable").index
    entering = families.loc[order[(pd.Series(predictions.best()).loc[order] == edit.node) | order.isin(list(ticked))]]
    places = families["node"].mask(families.index.isin(entering.index), edit.node)
    return CategoryTrial(edit.tree, edit.node, edit.tree.totals(places.tolist()), entering, candidates)
