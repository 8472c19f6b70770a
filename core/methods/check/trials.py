"""A few steps of each method on the device, beside the same steps on the processor."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...domain.arrays import Floats
from ...domain.computer import Differences
from ...domain.progress import Step
from ...features.devices import detect_device
from ...features.torch_encoder import TorchEncoder
from ...storage.atomic import whole_or_absent
from ...storage.computer import choose_device
from ..neural.costs import NARROW
from ..table import METHODS
from .made_up import made_up_task, random_encoder

SHAPE = 2, NARROW
# Without a probe's start, all that is learnt comes from the steps. Instant, which uses no torch, is left out.
PLAIN = {"probe_start": False, "guide_share": 0, "skip_short_texts": False, "sampled_tokens": 12}
FEW_STEPS: dict[str, dict[str, Any]] = {
    # So few related words never make a match, which rounding could then make or lose.
    "lotclass": {"vocabulary_size": 5, "min_steps": 2, "epochs": 0.3, "self_training_epochs": 0.3},
    "mixtext": {"steps": 3, "labelled_batch": 4, "unlabelled_batch": 4, "neighbours": 0, "hinge_weight": 0.1},
    "finetuned-bert": {"epochs": 3},
}


def differences(name: str, folder: Path) -> Differences:
    """How far a method, or the `encoder`, strays from the processor in full precision. It changes the device choice."""
    if not folder.is_dir():
        encoder = random_encoder(*SHAPE)
        with whole_or_absent(folder) as draft:
            encoder.model.save_pretrained(draft)
            encoder.tokenizer.save_pretrained(draft)
    device = detect_device()
    attempt: Callable[..., Floats] = partial(_encode, folder) if name == "encoder" else partial(_train, name, folder)
    full = reference = attempt()
    mixed = attempt(mixed_precision=True) if device.mixed_precision and name != "encoder" else None
    if name != "encoder":  # as in the Thesis preset. Dropout is drawn on the device, so there is nothing to compare
        attempt(mixed_precision=True, dropout=True, trained_share=1.0, sampled_tokens=0)
    if device.is_gpu:
        choose_device("cpu")
        reference = attempt()
        choose_device("auto")
    return Differences(_furthest(full, reference), None if mixed is None else _furthest(mixed, reference))


def _train(name: str, folder: Path, **changes: object) -> Floats:
    """Each step's loss, and then every patent's probabilities."""
    method, task, steps = METHODS[name], made_up_task(), list[Step]()
    values = {"encoder": str(folder), "mixed_precision": False, **PLAIN, **FEW_STEPS[name], **changes}
    model = method.model.fit(task, method.settings("quick", values), steps.append)
    losses = [step.loss for step in steps if step.loss is not None]
    return _finite(np.concatenate([losses, model.predict_proba(task.corpus, task.corpus.rows).ravel()]))


def _encode(folder: Path) -> Floats:
    texts = [patent.abstract for patent in made_up_task().corpus.patents]
    return _finite(TorchEncoder(str(folder)).encode(texts).astype(float))


def _furthest(values: Floats, reference: Floats) -> float:
    return float(np.abs(values - reference).max())


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ArithmeticError("some of its results are not numbers")
    return values
