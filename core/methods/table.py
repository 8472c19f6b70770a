"""Every method, in the order in which they are offered."""

from typing import Any

from ..domain.errors import InputError
from . import keyword_search, labellr
from .contract import Method
from .ensemble import method as ensemble
from .finetuned_bert import method as finetuned_bert
from .instant import method as instant
from .lotclass import method as lotclass
from .mixtext import method as mixtext

METHODS: dict[str, Method[Any]] = {
    method.name: method
    for method in (
        instant.METHOD,
        lotclass.METHOD,
        mixtext.METHOD,
        labellr.METHOD,
        ensemble.METHOD,
        finetuned_bert.METHOD,
        keyword_search.METHOD,
    )
}


def method_named(name: str) -> Method[Any]:
    """Look a method up."""
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. The methods are {', '.join(METHODS)}.")
    return METHODS[name]
