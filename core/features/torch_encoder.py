"""Any Hugging Face encoder, by name or from a folder, on the best device."""

from pathlib import Path

import numpy as np
import torch
from huggingface_hub import try_to_load_from_cache

from ..domain.arrays import Vectors
from .devices import detect_device
from .pretrained import load_pretrained

TOKEN_LIMIT = 256
_TEXTS_PER_BATCH = 16


class TorchEncoder:
    """Averages a text's token vectors in float32. Padding is masked, so a batch changes only the rounding."""

    def __init__(self, name: str) -> None:
        pretrained = load_pretrained(name)
        self._device = detect_device().kind
        self._model = pretrained.model.to(self._device)
        self._tokenizer = pretrained.tokenizer
        self._token_limit = min(TOKEN_LIMIT, pretrained.token_limit)
        self.identity = f"{_revision(name)} torch {self._device} float32 {self._token_limit} tokens"

    def encode(self, texts: list[str]) -> Vectors:
        """Texts of like length go together, to spare padding."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        batches = [order[start : start + _TEXTS_PER_BATCH] for start in range(0, len(order), _TEXTS_PER_BATCH)]
        vectors: Vectors = np.vstack([self._encode_batch([texts[index] for index in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _encode_batch(self, texts: list[str]) -> Vectors:
        inputs = self._tokenizer(
            texts, padding=True, truncation=True, max_length=self._token_limit, return_tensors="pt"
        ).to(self._device)
        with torch.inference_mode():
            tokens = self._model(**inputs).last_hidden_state
            mask = inputs["attention_mask"].unsqueeze(-1)
            means: Vectors = ((tokens * mask).sum(dim=1) / mask.sum(dim=1)).cpu().numpy()
        return means


def _revision(name: str) -> str:
    """Changes when the model does: a download lies in a folder named for its commit, and a folder has file dates."""
    if (folder := Path(name).resolve()).is_dir():
        files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
        return f"{folder} {files}"
    return f"{name}@{Path(str(try_to_load_from_cache(name, 'config.json'))).parent.name}"
