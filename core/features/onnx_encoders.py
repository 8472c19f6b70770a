"""The two built-in encoders, on ONNX Runtime in 8-bit integers. Each is downloaded once, at a fixed commit."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ..domain.arrays import Vectors
from ..domain.errors import EncoderUnavailable
from ..domain.pretrained import GRANITE
from ..readers.unreachable import why_not_downloaded
from .hub import download
from .libraries import importing

TOKEN_LIMIT = 256

Network = Callable[[list[int]], Vectors]  # from a text's token ids to its vector


class OnnxEncoder(ABC):
    """Encodes one text a call, on a thread for each core.

    Activations are quantised over a whole input, so in a batch a text's vector would depend on its neighbours.
    Single texts also need no padding.
    """

    repository: str
    revision: str
    files: tuple[str, ...]  # besides the tokenizer's
    megabytes: int

    @property
    def identity(self) -> str:
        """Names the cache of its vectors."""
        return f"{self.repository}@{self.revision} onnxruntime int8 {TOKEN_LIMIT} tokens"

    def encode(self, texts: list[str]) -> Vectors:
        """One vector for each text."""
        tokenizer, network = self._loaded
        with ThreadPoolExecutor(psutil.cpu_count(logical=False)) as threads:
            return np.stack(list(threads.map(lambda text: network(tokenizer.encode(text).ids), texts)))

    @abstractmethod
    def _network(self, *files: Path) -> Network:
        """Load the model from its `files`."""

    @cached_property
    def _loaded(self) -> tuple[Any, Network]:
        # The libraries are imported late, because a retrain that finds its vectors in the cache needs none.
        with importing("The language model's tokenizer"):
            from tokenizers import Tokenizer
        with importing("ONNX Runtime"):
            import onnxruntime  # noqa: F401 (before the download, and so that its failure is not blamed on the files)

        tokenizer_file, *files = map(self._downloaded, ("tokenizer.json", *self.files))
        try:
            tokenizer, network = Tokenizer.from_file(str(tokenizer_file)), self._network(*files)
        except EncoderUnavailable:
            raise
        except Exception as error:  # the libraries raise direct subclasses of Exception
            raise EncoderUnavailable(
                f"The language model {self.repository} could not be loaded. Its files may be damaged: "
                f"delete the folder {tokenizer_file.parents[2]} to have it downloaded again."
            ) from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(TOKEN_LIMIT)
        return tokenizer, network

    def _downloaded(self, name: str) -> Path:
        try:
            return download(self.repository, name, self.revision)
        except Exception as error:  # the client passes on the errors of its HTTP library as well as its own
            raise EncoderUnavailable(
                f"The language model {self.repository} ({self.megabytes} MB) could not be downloaded from "
                f"huggingface.co. {why_not_downloaded(error)}"
            ) from error


class EnglishEncoder(OnnxEncoder):
    """Xenova's export of all-MiniLM-L6-v2. A text's vector is the mean of its tokens'.

    The weights are quantised by channel and to 7 bits, so that sums do not saturate on processors without VNNI.
    """

    repository = "Xenova/all-MiniLM-L6-v2"
    revision = "751bff37182d3f1213fa05d7196b954e230abad9"
    files = ("onnx/model_quantized.onnx",)
    megabytes = 23

    def _network(self, *files: Path) -> Network:
        session = _session(files[0])

        def network(token_ids: list[int]) -> Vectors:
            ids = np.array([token_ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            return np.asarray(session.run(None, inputs)[0][0].mean(axis=0))

        return network


class MultilingualEncoder(OnnxEncoder):
    """IBM's Granite, a six-layer XLM-RoBERTa, quantised as it loads. A text's vector is its first token's."""

    repository = GRANITE
    revision = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
    files = ("config.json", "model.safetensors")
    megabytes = 223

    def _network(self, *files: Path) -> Network:
        with importing("ONNX"):
            from .bert_graph import INPUT, bert_graph, read_weights

        config, weights = json.loads(files[0].read_bytes()), read_weights(files[1])
        session = _session(bert_graph(weights, config))
        words, positions, types = (
            weights[f"embeddings.{table}_embeddings.weight"] for table in ("word", "position", "token_type")
        )
        # RoBERTa numbers its positions from just after the padding id.
        places = positions[config["pad_token_id"] + 1 :].astype(np.float32) + types[0].astype(np.float32)

        def network(token_ids: list[int]) -> Vectors:
            tokens = words[token_ids].astype(np.float32) + places[: len(token_ids)]
            return np.array(session.run(None, {INPUT: tokens[None]})[0][0, 0])

        return network


def _session(graph: Path | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The operator that this would join a sum and its norm into is slower than the two, fivefold in version 1.32.
    slower = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)
