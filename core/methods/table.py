"""Every method, in the order in which they are offered. A new method is one module and one row here."""

from typing import Any

from ..domain.runs import Recipe
from .contract import Method, MethodTable
from .ensemble import ensemble_of
from .finetuned_bert import FINETUNED_BERT
from .instant.method import INSTANT
from .keyword_search import KEYWORD_SEARCH
from .labellr import LABELLR
from .lotclass.method import LOTCLASS
from .mixtext.method import MIXTEXT

METHODS = MethodTable()
_ALL: list[Method[Any]] = [INSTANT, LOTCLASS, MIXTEXT, LABELLR, ensemble_of(METHODS), FINETUNED_BERT, KEYWORD_SEARCH]
METHODS.update({method.name: method for method in _ALL})


def method_named(name: str) -> Method[Any]:
    """Look a method up, or raise `InputError`."""
    return METHODS[name]


def settings_of(recipe: Recipe) -> Any:
    """A recipe's preset with its changes, checked."""
    return METHODS[recipe.method].settings(recipe.preset, recipe.changes)


def needs_worker(recipe: Recipe) -> bool:
    """Whether a recipe loads torch, and so belongs in a process of its own."""
    return METHODS[recipe.method].uses_torch(settings_of(recipe))
