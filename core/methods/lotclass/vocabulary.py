"""From keywords to category vocabularies, and from those to each class's matching patents."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...domain.arrays import Rows
from ...domain.progress import Progress, Step
from ..contract import CannotTrain, Category, Task
from ..neural.classifier import ReportDraft
from ..neural.settings import text_of
from .masked_words import MaskedWords, Span, WordIds, is_content_word
from .method import LotClassSettings

Uses = dict[str, list[Span]]  # by keyword

BETWEEN_WORDS = r"[\s\-‐‑–]+"
KEYWORDS_A_VOCABULARY = 4  # when adapting, a class gets a vocabulary's worth of words for this many keywords
WANTED_SHARE = 0.2  # of an average class; a class with fewer matches than this has its threshold relaxed
WANTED_MATCHES = 11


def keywords_of(category: Category) -> list[str]:
    """A class's keywords and its descendants', in one spelling. A leaf without any goes by its name."""
    nameless = [leaf.name for leaf in category.leaves if not leaf.keywords]
    written = [*(category.keywords or [category.name]), *nameless]
    spelt = (" ".join(re.split(BETWEEN_WORDS, keyword.lower())).strip() for keyword in written)
    return [keyword for keyword in dict.fromkeys(spelt) if keyword]


def shared_keywords(classes: Sequence[Category]) -> list[str]:
    """The keywords of more than one class."""
    owners = Counter(keyword for category in classes for keyword in keywords_of(category))
    return [keyword for keyword, count in owners.items() if count > 1]


def spans_of(keywords: Sequence[str], text: str) -> list[tuple[int, int, str]]:
    """Start, end and keyword of each use, as whole words in either number. “Cold fusion” is no use of “fusion”."""
    lowered = text.lower()
    spans = [
        (*found.span(), keyword)
        for keyword in keywords
        if keyword.partition(" ")[0][:-3] in lowered  # far quicker than the search that it spares
        for found in _pattern(keyword).finditer(text)
    ]
    outermost: list[tuple[int, int, str]] = []
    for start, end, keyword in sorted(spans, key=lambda span: (span[0], -span[1], -len(span[2]))):
        if not outermost or end > outermost[-1][1]:
            outermost.append((start, end, keyword))
    return outermost


@dataclass(frozen=True)
class Match:
    """A patent, and the tokens in it that indicate one class."""

    row: int
    positions: Rows


def find_matches(
    task: Task, rows: Rows, settings: LotClassSettings, report: ReportDraft, progress: Progress
) -> list[list[Match]]:
    """Each class's matches among some rows, the clearest first. The report gets vocabularies and counts."""
    if not len(rows):
        raise CannotTrain(task.node, "it has no patents with enough text.", "Add patents with abstracts.")
    if shared := shared_keywords(task.classes):
        report.notes.append(f"Keywords of more than one category were not used: {', '.join(shared)}.")
    keywords = [[word for word in keywords_of(category) if word not in shared] for category in task.classes]
    masked_words = MaskedWords.of(task.corpus, settings, progress)
    uses = _keyword_uses(task, rows, [word for own in keywords for word in own], masked_words, settings)
    vocabularies = _vocabularies(keywords, uses, masked_words, settings, progress)

    wanted = max(WANTED_MATCHES, int(WANTED_SHARE * len(rows) / len(task.classes)))
    indicative, thresholds = [], []
    for column, (own, vocabulary) in enumerate(zip(keywords, vocabularies, strict=True)):
        progress(Step("Finding matches", column, len(keywords)))
        certain = [span for word in own for span in uses[word]] if settings.keywords_match else []
        spans, threshold = _indicative_spans(rows, vocabulary, certain, wanted, masked_words, settings)
        indicative.append(spans)
        thresholds.append(threshold)
    matches = _ranked(indicative, one_class_each=settings.one_class_each)

    names = [category.name for category in task.classes]
    lowered = [(name, at) for name, at in zip(names, thresholds, strict=True) if at < settings.match_threshold]
    if relaxed := [f"“{name}” to {at}" for name, at in lowered]:
        report.notes.append(f"The match threshold of {settings.match_threshold} was relaxed: {', '.join(relaxed)}.")
    if grown := [f"“{name}”" for name, own in zip(names, keywords, strict=True) if _growth(own, settings) > 1]:
        report.notes.append(f"Categories with many keywords were given more related words: {', '.join(grown)}.")
    with_keyword = [{span.row for word in own for span in uses[word]} for own in keywords]
    report.tables["Matches and related words"] = [
        {
            "Category": name,
            "Patents matched": len(matches[column]),
            "Without a keyword": sum(match.row not in with_keyword[column] for match in matches[column]),
            "Threshold": thresholds[column],
            "Related words": ", ".join(vocabularies[column]),
        }
        for column, name in enumerate(names)
    ]
    report.tables["Keyword hits"] = [
        {"Category": name, "Keyword": word, "Patents": len({span.row for span in uses[word]})}
        for name, own in zip(names, keywords, strict=True)
        for word in own
    ]
    return matches


def most_predicted(replacements: Sequence[WordIds], size: int, *, equal_weight: bool) -> list[int]:
    """The words most often among the replacements of a class's keywords, given one table of uses a keyword.

    Each appearance counts 1, whatever its rank. With `equal_weight`, it counts 1 divided by the keyword's uses.
    """
    votes: dict[int, float] = defaultdict(float)
    for uses in replacements:
        for word, count in Counter(uses.T.ravel().tolist()).items():  # rank by rank, which settles ties
            votes[word] += count / len(uses) if equal_weight else count
    return sorted(votes, key=votes.__getitem__, reverse=True)[:size]


def filter_vocabularies(candidates: Sequence[Sequence[str]], keywords: Sequence[Collection[str]]) -> list[list[str]]:
    """Keep the content words that only one class has, and each class's own keywords. Nothing is refilled."""
    owners = Counter(word for words in candidates for word in words)
    return [
        [word for word in words if word in own or (owners[word] == 1 and is_content_word(word))]
        for words, own in zip(candidates, keywords, strict=True)
    ]


def overlaps(replacements: WordIds, vocabulary: WordIds) -> NDArray[np.intp]:
    """For each position, how many of its replacements are in a category vocabulary."""
    return np.asarray(np.isin(replacements, vocabulary, kind="table").sum(axis=1))


def relaxed_threshold(best_overlaps: NDArray[np.intp], threshold: int, wanted: int, floor: int) -> int:
    """The highest threshold, down to a floor, that the best overlap of `wanted` patents exceeds."""
    while threshold > floor and np.sum(best_overlaps > threshold) < wanted:
        threshold -= 1
    return threshold


def lead_over_others(counts: Mapping[int, int]) -> dict[int, int]:
    """For each class that a patent matches, its matches less those of the best other class."""
    ranked = sorted([*counts.values(), 0], reverse=True)
    return {column: count - (ranked[1] if count == ranked[0] else ranked[0]) for column, count in counts.items()}


@lru_cache(maxsize=4096)
def _pattern(keyword: str) -> re.Pattern[str]:
    if (stem := re.sub(r"(?<=\w\w)(y|ies)$", "", keyword)) != keyword:
        endings = "ys?|ies?"
    else:
        stem = re.sub(r"(?<=\w\w[^s])s$", "", keyword)
        endings = "|s|es" if stem == keyword else "|s|ses"  # “lens” only looks like a plural
    phrase = BETWEEN_WORDS.join(re.escape(word) for word in stem.split())
    return re.compile(rf"(?<!\w){phrase}(?:{endings})(?!\w)", re.IGNORECASE)


def _keyword_uses(
    task: Task, rows: Rows, keywords: list[str], masked_words: MaskedWords, settings: LotClassSettings
) -> Uses:
    uses: Uses = {keyword: [] for keyword in keywords}
    # One order for the whole corpus, so that a lower node mostly masks the uses that its parent did.
    order = np.random.default_rng(0).permutation(len(task.corpus))
    for row in order[np.isin(order, rows)].tolist():
        starts, ends = masked_words.inputs.tokens[row].offsets.T
        text = text_of(task.corpus.patents[row], title_first=settings.title_first)
        for start, end, keyword in spans_of(keywords, text[: ends.max() + 1]):
            covered = np.flatnonzero((starts < end) & (ends > start))
            if len(covered) and end <= ends.max():
                uses[keyword].append(Span(row, int(covered[0]), int(covered[-1]) + 1))
    return uses


def _vocabularies(
    keywords: list[list[str]], uses: Uses, masked_words: MaskedWords, settings: LotClassSettings, progress: Progress
) -> list[list[str]]:
    every_use = [span for spans in uses.values() for span in spans]
    replacements = {span: words for span in every_use if (words := masked_words.seen(span)) is not None}
    unseen = [[span for span in spans if span not in replacements] for spans in uses.values()]
    sample = [span for spans in unseen for span in spans[: settings.masked_per_keyword or None]]
    replacements |= masked_words.behind_mask(sample, progress)

    candidates = []
    for own in keywords:
        tables = [np.array([replacements[span] for span in uses[word] if span in replacements]) for word in own]
        size = round(settings.vocabulary_size * _growth(own, settings))
        best = most_predicted([table for table in tables if len(table)], size, equal_weight=settings.adapt)
        candidates.append([masked_words.words[number] for number in best])
    return filter_vocabularies(candidates, keywords)


def _growth(keywords: list[str], settings: LotClassSettings) -> float:
    return max(1.0, len(keywords) / KEYWORDS_A_VOCABULARY) if settings.adapt else 1.0


def _indicative_spans(
    rows: Rows, related: list[str], certain: list[Span], wanted: int, masked: MaskedWords, settings: LotClassSettings
) -> tuple[list[Span], int]:
    """The certain spans and the other words whose replacements are in a vocabulary, with the threshold for those."""
    numbers = np.array([masked.inputs.backbone.vocabulary[word] for word in related], np.intp)
    counts = {row: overlaps(masked.replacements[row], numbers) for row in rows.tolist()}
    threshold = settings.match_threshold
    if settings.adapt:
        matched = {span.row for span in certain}
        best = np.array([found.max(initial=0) for row, found in counts.items() if row not in matched])
        threshold = relaxed_threshold(best, threshold, wanted - len(matched), floor=threshold // 2)
    covered = {(span.row, position) for span in certain for position in range(span.start, span.stop)}
    words = [
        Span(row, position, position + 1)
        for row, found in counts.items()
        for position in masked.positions[row][found > threshold].tolist()
        if (row, position) not in covered
    ]
    return certain + words, threshold


def _ranked(indicative: Sequence[list[Span]], *, one_class_each: bool) -> list[list[Match]]:
    by_row: dict[int, dict[int, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for column, spans in enumerate(indicative):
        for span in spans:
            by_row[span.row][column].append(span)
    leads: list[list[tuple[int, Match]]] = [[] for _ in indicative]
    for row, by_class in by_row.items():
        for column, lead in lead_over_others({column: len(spans) for column, spans in by_class.items()}).items():
            if lead > 0 or not one_class_each:
                positions = np.unique(np.concatenate([np.arange(span.start, span.stop) for span in by_class[column]]))
                leads[column].append((lead, Match(row, positions)))
    return [[match for _, match in sorted(found, key=lambda pair: -pair[0])] for found in leads]
