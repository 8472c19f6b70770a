"""The mode, the preset, and the settings behind the preset."""

import math
from dataclasses import replace
from typing import Any, get_args

import msgspec
import streamlit as st
from msgspec import inspect

from core.domain.errors import InputError
from core.domain.runs import Mode, Preset, Recipe
from core.features.devices import Device, suggested_encoders
from core.features.embedding import NO_ENCODER
from core.methods.table import METHODS, method_named
from core.services.train import needs_worker
from core.storage.project import Project, encoder_in_words
from core.storage.runs import adjust_recipe, choose_recipe

from ..callbacks import guarded
from ..text import plain

MODES = {"flat": "All classes at once", "tree": "Node by node"}
_MODE_HELP = "Flat mode trains one model over the leaves. Tree mode trains one for each parent node."
_PRESET_HELP = (
    "**Quick** takes minutes on a laptop. **Thorough** trains longer on more of the text. "
    "**Thesis** uses the published settings and BERT for Patents, and needs a graphics card."
)


def mode_and_preset(project: Project, recipe: Recipe) -> None:
    """The two choices that every method has."""

    @guarded
    def choose(key: str) -> None:
        adjust_recipe(project, **{key: st.session_state[f"{key}-{getattr(recipe, key)}"]})

    with st.container(horizontal=True, gap="medium"):
        st.segmented_control(
            "Effort",
            get_args(Preset),
            default=recipe.preset,
            required=True,
            format_func=str.capitalize,
            key=f"preset-{recipe.preset}",
            help=_PRESET_HELP,
            on_change=lambda: choose("preset"),
        )
        st.segmented_control(
            "Sort",
            get_args(Mode),
            default=recipe.mode,
            required=True,
            format_func=MODES.__getitem__,
            key=f"mode-{recipe.mode}",
            help=_MODE_HELP,
            on_change=lambda: choose("mode"),
        )


def settings_form(project: Project, recipe: Recipe, device: Device | None) -> None:
    """A field for every setting that has a title. Only what differs from the preset is stored."""
    method = method_named(recipe.method)
    preset = msgspec.to_builtins(method.settings(recipe.preset))
    settings = method.settings(recipe.preset, recipe.changes)
    description = inspect.type_info(type(settings))
    assert isinstance(description, inspect.DataclassType)
    fields = [(field.name, field.type) for field in description.fields if isinstance(field.type, inspect.Metadata)]

    with st.form(f"settings-{recipe!r}", border=False):
        columns, values = st.columns(3), {}
        for position, (name, kind) in enumerate(fields):
            with columns[position * 3 // (len(fields) + 1)]:
                values[name] = _field(recipe, name, kind, getattr(settings, name), device)
        seed = columns[-1].number_input("Random seed", 0, 2**31 - 1, recipe.seed, help="The same seed repeats a run.")
        with st.container(horizontal=True):
            save = st.form_submit_button("Save settings", type="primary")
            reset = st.form_submit_button("Back to the preset", disabled=not recipe.changes)
    if save or reset:
        changes = {} if reset else {name: value for name, value in values.items() if value != preset[name]}
        try:
            needs_worker(replace(recipe, changes=changes))  # raises if they do not make a method that can run
        except InputError as error:
            st.error(plain(error))
        else:
            choose_recipe(project, replace(recipe, changes=changes, seed=seed))
            st.rerun()


def _field(recipe: Recipe, name: str, described: inspect.Metadata, value: Any, device: Device | None) -> Any:
    schema, kind = described.extra_json_schema or {}, described.type
    common: dict[str, Any] = {"label": schema["title"], "help": schema.get("description"), "key": f"{name}-{recipe!r}"}
    if name == "members":
        others = [other for other in METHODS if other != recipe.method]
        return tuple(
            st.multiselect(options=others, default=value, format_func=lambda n: METHODS[n].label, wrap=True, **common)
        )
    if name == "encoder":
        offered = [encoder.name for encoder in suggested_encoders(device)] if device else []
        options = list(dict.fromkeys([value, *offered, *([NO_ENCODER] if recipe.method == "instant" else [])]))
        chosen = st.selectbox(
            options=options,
            format_func=encoder_in_words,
            accept_new_options=True,
            placeholder="Each member's own",
            **common,
        )
        return _model_name(chosen or "")
    if isinstance(kind, inspect.BoolType):
        return st.toggle(value=value, **common)
    if isinstance(kind, inspect.LiteralType):
        return st.selectbox(options=kind.values, index=kind.values.index(value), format_func=str.capitalize, **common)
    if isinstance(kind, inspect.IntType):
        return st.number_input(min_value=kind.ge, max_value=kind.le, value=value, **common)
    if isinstance(kind, inspect.FloatType):
        return st.number_input(
            value=float(value), step=10.0 ** math.floor(math.log10(value or 1)), format="%g", **common
        )
    return _model_name(st.text_input(value=value, **common))


def _model_name(typed: str) -> str:
    """Windows puts quotes around a copied path."""
    return typed.strip().strip('"')
