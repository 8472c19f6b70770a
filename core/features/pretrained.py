"""Checked loading of a pretrained model and its tokenizer, by Hugging Face name or from a folder.

transformers fills missing weights with random numbers and a missing tokenizer with five tokens. Here both are errors.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
import transformers

from ..domain.errors import EncoderUnavailable

Head = Literal["none", "masked words", "translation"]
LOADERS = {"none": "AutoModel", "masked words": "AutoModelForMaskedLM", "translation": "AutoModelForSeq2SeqLM"}


@dataclass(frozen=True)
class Pretrained:
    """A model in float32 and evaluation mode, on the CPU."""

    model: Any
    tokenizer: Any

    @property
    def token_limit(self) -> int:
        """The most tokens that an encoder reads. A tokenizer without a configuration claims about 1e30."""
        # RoBERTa and MPNet number their positions from just after the padding id.
        padding_id = getattr(self.model.base_model.embeddings, "padding_idx", None)
        positions = self.model.config.max_position_embeddings - (0 if padding_id is None else padding_id + 1)
        return int(min(positions, self.tokenizer.model_max_length))


def load_pretrained(name: str, head: Head = "none") -> Pretrained:
    """Load a model, or raise `EncoderUnavailable`. One that was downloaded before loads without the network."""
    if not name.strip():
        raise EncoderUnavailable("No model is named. Give a Hugging Face name or a folder.")
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise EncoderUnavailable(f"There is no folder “{name}”. Give the one that holds the model's config.json.")
    # Otherwise a model with only .bin weights starts a thread that asks the Hub to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return _load(name, head, local_files_only=True)
    except EncoderUnavailable:
        if Path(name).is_dir():
            raise
    return _load(name, head, local_files_only=False)


def _load(name: str, head: Head, *, local_files_only: bool) -> Pretrained:
    options = {"local_files_only": local_files_only, "trust_remote_code": False}
    try:
        loader = getattr(transformers, LOADERS[head])
        model, loading = loader.from_pretrained(name, dtype=torch.float32, output_loading_info=True, **options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    except Exception as error:  # the Hub client, the file parsers and the model classes share no base class
        remedy = (
            "The folder needs config.json, the weights and the tokenizer's files."
            if Path(name).is_dir()
            else "Check the name and the internet connection, or give a folder that holds the model."
        )
        cause = str(error).strip().partition("\n")[0].rstrip(": ")
        raise EncoderUnavailable(f"The model “{name}” could not be loaded. {remedy} ({cause})") from error

    if missing := sorted(key for key in loading["missing_keys"] if "pooler." not in key):
        if head == "masked words":
            raise EncoderUnavailable(
                f"“{name}” has no masked-word head, so it cannot guess hidden words. Sentence encoders lack one. "
                "Choose DistilBERT, BERT or BERT for Patents."
            )
        raise EncoderUnavailable(f"“{name}” is incomplete: {len(missing)} weights are missing, such as {missing[0]}.")
    rows = model.get_input_embeddings().num_embeddings
    if not rows / 2 < len(tokenizer) <= rows:
        raise EncoderUnavailable(
            f"The tokenizer of “{name}” knows {len(tokenizer):,} tokens and its model {rows:,}. "
            "Save the model's own tokenizer in the same folder."
        )
    return Pretrained(model, tokenizer)
