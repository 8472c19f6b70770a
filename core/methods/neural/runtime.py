"""Running torch on the device: mixed precision, smaller batches when memory runs out, and the training loop."""

import gc
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...domain.arrays import Rows
from ...domain.errors import GroveError
from ...domain.progress import Progress, Step
from ...features.devices import detect_device

T = TypeVar("T")
# Only CUDA has an exception class for it. These are the words of MPS, and of the CPU on Unix and on Windows.
OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")

WARM_UP = 0.1
Rates = list[tuple[list[nn.Parameter], float]]


class Runtime:
    """The device, and what has been learnt about how much fits on it."""

    def __init__(self, *, mixed_precision: bool) -> None:
        device = detect_device()
        self.device = torch.device(device.kind)
        precision = device.mixed_precision if mixed_precision else None
        self.half: torch.dtype | None = getattr(torch, precision) if precision else None
        self._limits: dict[str, int] = {}

    def autocast(self) -> torch.autocast:
        """A context for forward passes."""
        return torch.autocast(self.device.type, self.half, enabled=self.half is not None)

    @contextmanager
    def holding(self, module: nn.Module) -> Iterator[None]:
        """Keep a module on the device for a while. A tree's models would not all fit there together."""
        try:
            module.to(self.device)
            yield
        except RuntimeError as error:
            if not _is_out_of_memory(error):
                raise
            raise GroveError(
                "The device ran out of memory even for one patent at a time. "
                "Choose a smaller language model or a shorter text length, or train a smaller share of the model."
            ) from error
        finally:
            module.cpu()

    def in_parts(self, activity: str, size: int, work: Callable[[list[slice]], T]) -> T:
        """Have `work` cover a batch in slices. When memory runs out it starts again, with slices half as long."""
        while True:
            limit = min(size, self._limits.get(activity, size))
            try:
                return work([slice(start, start + limit) for start in range(0, size, limit)])
            except RuntimeError as error:
                if limit == 1 or not _is_out_of_memory(error):
                    raise
            # Outside the handler, whose traceback would keep the failed attempt's tensors alive.
            self._limits[activity] = (limit + 1) // 2
            gc.collect()
            if self.device.type != "cpu":
                torch.get_device_module(self.device).empty_cache()

    @property
    def notes(self) -> list[str]:
        """What running out of memory changed."""
        return [
            f"Memory ran out while {activity}, so each batch was taken in parts of {limit} and added up."
            for activity, limit in self._limits.items()
        ]


def _is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or any(words in str(error) for words in OUT_OF_MEMORY)


@dataclass(frozen=True)
class Batch:
    """One optimiser step's items. `loss` gives a slice's part of the batch's loss, so that the parts add up."""

    size: int
    loss: Callable[[slice], Tensor]


@dataclass(frozen=True)
class Plan:
    """How one stage trains. A scheduled stage warms up, decays linearly and clips gradients."""

    stage: str
    steps: int
    rates: Rates
    scheduled: bool = True


def rate_factor(step: int, steps: int) -> float:
    """Linear warm-up over a tenth of the steps, then linear decay. No step has a rate of zero."""
    warm_up = math.ceil(WARM_UP * steps)
    return (step + 1) / warm_up if step < warm_up else (steps - step) / (steps - warm_up + 1)


def optimise(plan: Plan, batch_at: Callable[[int], Batch], runtime: Runtime, progress: Progress) -> None:
    """Take the plan's steps with Adam, reporting each one's loss."""
    parameters = [weights for group, _ in plan.rates for weights in group]
    groups = [{"params": group, "lr": rate} for group, rate in plan.rates]
    optimiser = torch.optim.Adam(groups, fused=runtime.device.type != "mps")
    scaler = torch.amp.GradScaler(runtime.device.type, enabled=runtime.half == torch.float16)

    def accumulate(batch: Batch, parts: list[slice]) -> float:
        optimiser.zero_grad()
        total = 0.0
        for part in parts:
            with runtime.autocast():
                loss = batch.loss(part)
            scaler.scale(loss).backward()
            total += loss.item()
        return total

    for step in range(plan.steps):
        batch = batch_at(step)
        loss = runtime.in_parts("training", batch.size, partial(accumulate, batch))
        if not math.isfinite(loss):
            raise GroveError(f"Training broke down at step {step + 1}: its loss overflowed. Lower the learning rates.")
        if plan.scheduled:
            scaler.unscale_(optimiser)
            nn.utils.clip_grad_norm_(parameters, 1.0)
            for group, (_, rate) in zip(optimiser.param_groups, plan.rates, strict=True):
                group["lr"] = rate * rate_factor(step, plan.steps)
        scaler.step(optimiser)
        scaler.update()
        progress(Step(plan.stage, step + 1, plan.steps, loss=loss))
    optimiser.zero_grad()


def endless_batches(count: int, size: int, random: np.random.Generator) -> Iterator[Rows]:
    """Batches of positions below `count`, in shuffled passes. What is left of one pass opens the next batch."""
    size = min(size, count)
    waiting = np.empty(0, np.intp)
    while True:
        if len(waiting) < size:
            waiting = np.concatenate([waiting, random.permutation(count)])
        yield waiting[:size]
        waiting = waiting[size:]
