"""Back-translation: paraphrasing patents by translating them out of English and back."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from ...domain.progress import Progress, Step
from ...features.corpus import SharedKey
from ...features.pretrained import Pretrained, load_pretrained
from ..contract import Task
from ..neural.classifier import ReportDraft
from ..neural.runtime import Runtime
from ..neural.settings import text_of
from .method import MixTextSettings

# A T5 model does many things and must be told which. Other translation models have one direction.
T5_PROMPTS = ("translate English to German: ", "translate German to English: ")
BATCH = 16
FEWEST_SHARED_WORDS = 1 / 3
_PARAPHRASES = SharedKey[dict[int, str]]("paraphrases")


def paraphrases_of(task: Task, settings: MixTextSettings, report: ReportDraft, progress: Progress) -> dict[int, str]:
    """Paraphrases of unlabelled patents, by row. The nodes of a tree take the same patents first, and share them."""
    corpus = task.corpus
    order = np.random.default_rng(0).permutation(len(corpus))
    rows = order[np.isin(order, task.unlabelled)][: settings.translated_patents].tolist()
    originals = {row: text_of(corpus.patents[row], title_first=settings.title_first) for row in rows}
    models = (settings.translation_model, settings.return_model or settings.translation_model)
    known = corpus.shared(_PARAPHRASES.of(models, settings.title_first, settings.max_tokens), dict)
    if new := [row for row in rows if row not in known]:
        translated = back_translate([originals[row] for row in new], models, settings.max_tokens, progress)
        known.update(zip(new, translated, strict=True))

    kept = {row: known[row] for row in rows if is_paraphrase(known[row], originals[row])}
    report.notes.append(f"Back-translation paraphrased {len(kept):,} unlabelled patents.")
    if len(kept) < len(rows) / 2:
        report.warnings.append(
            f"{len(rows) - len(kept):,} of {len(rows):,} translations did not come back as English and were not used. "
            "Name a model that translates back to English."
        )
    return kept


def is_paraphrase(text: str, original: str) -> bool:
    """Whether enough of a text's words are the original's. One that stayed in German shares hardly any."""
    words, original_words = (set(re.findall(r"\w+", each.lower())) for each in (text, original))
    return bool(words) and len(words & original_words) >= FEWEST_SHARED_WORDS * len(words)


def back_translate(texts: Sequence[str], models: tuple[str, str], max_tokens: int, progress: Progress) -> list[str]:
    """Translate the start of each text with the first model, and the result with the second."""
    runtime = Runtime(mixed_precision=False)  # T5 overflows in float16
    progress(Step("Loading the translation model"))
    translators = {name: load_pretrained(name, "translation") for name in set(models)}
    stages = ("Translating patents", "Translating them back")
    for name, prompt, stage in zip(models, T5_PROMPTS, stages, strict=True):
        translator = translators[name]
        prefix = prompt if translator.model.config.model_type == "t5" else ""
        translated: list[str] = []
        with runtime.holding(translator.model):
            for start in range(0, len(texts), BATCH):
                progress(Step(stage, start, len(texts)))
                batch = [prefix + text for text in texts[start : start + BATCH]]
                translate = partial(_translate, translator, batch, max_tokens)
                translated += runtime.in_parts("translating", len(batch), translate)
        texts = translated
    return list(texts)


@torch.no_grad()
def _translate(translator: Pretrained, texts: list[str], max_tokens: int, parts: list[slice]) -> list[str]:
    model, tokenizer = translator.model, translator.tokenizer
    translated: list[str] = []
    for part in parts:
        source = tokenizer(texts[part], padding=True, truncation=True, max_length=max_tokens, return_tensors="pt")
        ids = model.generate(**source.to(model.device), max_new_tokens=max_tokens, num_beams=1, do_sample=False)
        translated += tokenizer.batch_decode(ids, skip_special_tokens=True)
    return translated
