"""How an encoder's authors mean it to be used, from the files that sentence-transformers saves beside it."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from huggingface_hub import HfApi
from torch import Tensor, nn

from ..domain.errors import EncoderUnavailable
from ..storage.atomic import write_whole
from ..storage.folders import cache_folder
from .encoder_names import FOLDER, MODULES_FILE, loading, split_name
from .hub import download

# The older files have a flag for each pooling, and join the results in this order.
POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
ACTIVATIONS = {"Identity": nn.Identity, "Tanh": nn.Tanh, "ReLU": nn.ReLU, "GELU": nn.GELU}
# E5 names its prompt only in its model card, which asks for this one wherever the vectors serve as features.
E5, E5_PROMPT = re.compile(r"\be5-(small|base|large)(?!.*instruct)"), "query: "


@dataclass(frozen=True)
class Usage:
    """What comes before and after the transformer. The default averages the tokens of the text as it is."""

    prompt: str = ""
    pools_prompt: bool = True
    lower_case: bool = False
    token_limit: int | None = None
    poolings: tuple[str, ...] = ("mean",)
    layers: tuple[Callable[[Tensor], Tensor], ...] = ()  # after the pooling, on the CPU


def pool(tokens: Tensor, mask: Tensor, pooling: str, skipped: int = 0) -> Tensor:
    """One vector a text, from those of its tokens that the mask keeps, less the first few."""
    places = mask.cumsum(dim=1) * mask
    kept = places > skipped
    if pooling == "max":
        return tokens.masked_fill(~kept[..., None], -torch.inf).amax(dim=1)
    last = mask.sum(dim=1, keepdim=True)
    uneven = {"cls": places == skipped + 1, "lasttoken": places == last, "weightedmean": places * kept}
    weights = uneven.get(pooling, kept).float()
    total = weights.sum(dim=1, keepdim=True).clamp_min(1)
    return (tokens * weights[..., None]).sum(dim=1) / (total.sqrt() if pooling == "mean_sqrt_len_tokens" else total)


def usage_of(name: str) -> Usage:
    """What an exact name's files prescribe. One that needs a step that is not known here is refused."""
    source, commit = split_name(name)
    if not commit:
        return Usage()
    with loading(source):
        files = _Files(source, commit)
        modules = [(each["type"].rpartition(".")[2], each["path"]) for each in files.read(MODULES_FILE) or []]
        if not modules:
            return Usage()
        if unknown := [kind for kind, _ in modules if kind not in {"Transformer", "Pooling", "Dense", "Normalize"}]:
            raise _unsupported(source, f"a {unknown[0]} step")
        pooling = files.read(f"{dict(modules)['Pooling']}/config.json")
        named = pooling.get("pooling_mode") or [mode for flag, mode in POOLING_FLAGS.items() if pooling.get(flag)]
        poolings = (named,) if isinstance(named, str) else tuple(named) or ("mean",)
        if unknown := [mode for mode in poolings if mode not in POOLING_FLAGS.values()]:
            raise _unsupported(source, f"{unknown[0]} pooling")
        if modules[-1][0] == "Normalize":  # every vector is scaled to unit length anyway
            modules.pop()
        reading = files.read("sentence_bert_config.json")
        return Usage(
            E5_PROMPT if E5.search(source) else _prompt(files.read("config_sentence_transformers.json")),
            pooling.get("include_prompt", True),
            reading.get("do_lower_case", False),
            reading.get("max_seq_length"),
            poolings,
            tuple(_dense(files, path) if kind == "Dense" else nn.functional.normalize for kind, path in modules[2:]),
        )


class _Files:
    """A folder's or a commit's files. The commit's list is kept, or a file that it lacks would look unreachable."""

    def __init__(self, source: str, commit: str) -> None:
        self.source, self._commit = source, commit
        if commit == FOLDER:
            self.names = [file.relative_to(source).as_posix() for file in Path(source).rglob("*")]
            return
        listing = cache_folder("encoders") / f"{hashlib.sha256(f'{source}@{commit}'.encode()).hexdigest()[:32]}.json"
        try:
            self.names = json.loads(listing.read_bytes())
        except (FileNotFoundError, ValueError):
            self.names = [file.rfilename for file in HfApi().model_info(source, revision=commit).siblings or []]
            write_whole(listing, json.dumps(self.names).encode())

    def path(self, name: str) -> Path:
        return Path(self.source, name) if self._commit == FOLDER else download(self.source, name, self._commit)

    def read(self, name: str) -> Any:
        return json.loads(self.path(name).read_bytes()) if name in self.names else {}


def _prompt(config: dict[str, Any]) -> str:
    """The default prompt, or else that for documents, which patents are."""
    prompts = config.get("prompts") or {}
    named = (prompts.get(name) for name in (config.get("default_prompt_name"), "document", "passage", "corpus"))
    return next(filter(None, named), "")


def _dense(files: _Files, folder: str) -> nn.Module:
    config = files.read(f"{folder}/config.json")
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ACTIVATIONS or config.get("use_residual"):
        raise _unsupported(files.source, "an unusual Dense step")
    if (name := f"{folder}/model.safetensors") in files.names:
        weights = safetensors.torch.load_file(files.path(name))
    else:
        weights = torch.load(files.path(f"{folder}/pytorch_model.bin"), "cpu", weights_only=True)
    linear = nn.Linear(config["in_features"], config["out_features"], config.get("bias", True))
    linear.load_state_dict({key.removeprefix("linear."): each for key, each in weights.items()})
    return nn.Sequential(linear, ACTIVATIONS[activation]())


def _unsupported(source: str, step: str) -> EncoderUnavailable:
    return EncoderUnavailable(f"“{source}” needs {step}, which Patent Grove lacks. Choose another language model.")
