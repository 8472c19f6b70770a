"""The default encoder on ONNX Runtime, in 8-bit integers and without torch."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ..domain.arrays import Vectors
from ..domain.errors import EncoderUnavailable

# Xenova's export of all-MiniLM-L6-v2. Its weights are quantised by channel and to 7 bits,
# so that sums do not saturate on processors without VNNI instructions.
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKEN_LIMIT = 256


class OnnxEncoder:
    """Encodes one text a call, on a thread for each core.

    Activations are quantised over a whole input, so in a batch a text's vector would depend on its neighbours.
    Single texts also need no padding.
    """

    identity = f"{REPOSITORY}@{REVISION} onnxruntime int8 {TOKEN_LIMIT} tokens"

    def encode(self, texts: list[str]) -> Vectors:
        """The mean of each text's token vectors."""
        tokenizer, session = self._loaded

        def encode_one(text: str) -> Vectors:
            ids = np.array([tokenizer.encode(text).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean: Vectors = session.run(None, inputs)[0][0].mean(axis=0)
            return mean

        with ThreadPoolExecutor(psutil.cpu_count(logical=False)) as threads:
            return np.stack(list(threads.map(encode_one, texts)))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        # Imported here, because a retrain that finds its vectors in the cache needs neither.
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer_file, graph_file = _model_file("tokenizer.json"), _model_file("onnx/model_quantized.onnx")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            tokenizer = Tokenizer.from_file(tokenizer_file)
            session = onnxruntime.InferenceSession(graph_file, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise direct subclasses of Exception
            raise EncoderUnavailable(
                f"The language model {REPOSITORY} could not be loaded. Its files may be damaged: "
                f"delete the folder {Path(tokenizer_file).parents[2]} to have it downloaded again."
            ) from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(TOKEN_LIMIT)
        return tokenizer, session


def _model_file(name: str) -> str:
    """A file of the model. Because the revision is a commit, one that is already here costs no request."""
    from huggingface_hub import hf_hub_download

    try:
        return str(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # the client passes on the errors of its HTTP library as well as its own
        raise EncoderUnavailable(
            f"The language model {REPOSITORY} (23 MB) could not be downloaded from huggingface.co. "
            "Check the internet connection and try again, or go on without embeddings."
        ) from error
