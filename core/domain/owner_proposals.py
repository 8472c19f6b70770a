"""Finds names that may be one owner. Nothing is merged until the user accepts it."""

import itertools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from .owners import COMMON_WORDS, OwnerMerges, OwnerName, from_words, parse_owner, untagged
from .patents import Patent

# One letter is all that parts short names, such as Krohne and Krone.
MIN_MISSPELT_LENGTH = 8
# A misspelling is in few families, and the right spelling in several times as many.
MAX_MISSPELT_FAMILIES = 2
MIN_RIGHT_TO_MISSPELT = 4
MIN_SIMILARITY_IN_FAMILY = 85
# Bounds the pairs to compare in a family that has had many owners.
_MAX_OWNERS_IN_FAMILY = 12


class Reason(Enum):
    """Why names are thought to be one owner, strongest reason first."""

    SAME_NAME = "Same name"
    SAME_FAMILY = "Own the same family"
    LEGAL_FORM = "Other legal form"
    WORD_ORDER = "Other word order"
    MISSPELT = "One letter apart"


@dataclass(frozen=True)
class Proposal:
    """Names to count as one. The first is the one that would stay."""

    names: tuple[str, ...]
    reason: Reason
    families: int

    @property
    def is_safe(self) -> bool:
        """Whether the names differ only in spelling. Other reasons can mislead: Merck KGaA is not Merck & Co., Inc."""
        return self.reason is Reason.SAME_NAME


@dataclass(frozen=True)
class OwnerSurvey:
    """A collection's owner names and their look-alikes. It is slow to make, and does not depend on any decision."""

    families_of: dict[str, set[int]]
    lookalikes: list[tuple[tuple[str, ...], Reason]]

    def counts(self, merges: OwnerMerges) -> Counter[str]:
        """Each accepted spelling's number of families, before subsidiaries are grouped."""
        return Counter({name: len(families) for name, families in self._spelled(merges).items()})

    def proposals(self, merges: OwnerMerges) -> list[Proposal]:
        """What is still to decide: the safe merges first, then by the number of families concerned."""
        families_of = self._spelled(merges)
        chosen = set(merges.spellings.values())
        apart: dict[str, set[str]] = defaultdict(set)
        for rejected in merges.rejected:
            for name in rejected:
                apart[merges.spelled(name)].update(map(merges.spelled, rejected))
        proposals: dict[tuple[str, ...], Proposal] = {}
        for written, reason in self.lookalikes:
            spelled = dict.fromkeys(map(merges.spelled, written))
            # Among mere spellings, a name that the user has accepted before stays.
            first, *others = sorted(spelled, key=lambda name: reason is Reason.SAME_NAME and name not in chosen)
            names = (first, *(name for name in others if name not in apart[first]))
            if len(names) > 1:
                families = set().union(*(families_of[name] for name in names))
                proposals.setdefault(tuple(sorted(names)), Proposal(names, reason, len(families)))
        return sorted(proposals.values(), key=lambda proposal: (not proposal.is_safe, -proposal.families))

    def _spelled(self, merges: OwnerMerges) -> dict[str, set[int]]:
        families_of: dict[str, set[int]] = defaultdict(set)
        for name, families in self.families_of.items():
            families_of[merges.spelled(name)] |= families
        return families_of


def survey_owners(families: Sequence[Sequence[Patent]]) -> OwnerSurvey:
    """Find the owners of these families, and the names among them that look alike."""
    families_of: dict[str, set[int]] = defaultdict(set)
    for index, members in enumerate(families):
        for name in (name for member in members for name in member.assignee):
            families_of[name].add(index)
    parsed = {name: owner for name in families_of if (owner := parse_owner(name)).words}
    best_first = sorted(parsed, key=lambda name: (*_untidiness(name), -len(families_of[name]), name))
    same_names = list(_same_names(best_first, parsed))
    leader = {name: names[0] for names in same_names for name in names}
    sizes = {names[0]: sum(len(families_of[name]) for name in names) for names in same_names}
    owners = {name: parsed[name] for name in sorted(sizes, key=lambda name: -sizes[name])}
    doubtful = {
        Reason.SAME_FAMILY: _in_one_family(families, leader, parsed),
        Reason.LEGAL_FORM: _with_equal_key((name, owner.stem) for name, owner in owners.items()),
        Reason.WORD_ORDER: _with_equal_key((name, " ".join(sorted(owner.words))) for name, owner in owners.items()),
        Reason.MISSPELT: _misspelt(owners, sizes),
    }
    lookalikes = [(names, Reason.SAME_NAME) for names in same_names if len(names) > 1]
    for reason, pairs in doubtful.items():
        lookalikes += [
            (tuple(sorted(pair, key=lambda name: (not _is_latin(parsed[name]), -sizes[name]))), reason)
            for pair in pairs
        ]
    return OwnerSurvey(dict(families_of), lookalikes)


def with_safe_merges(merges: OwnerMerges, patents: Iterable[Patent]) -> OwnerMerges:
    """Also count each name's spellings as one owner, except where a user has kept them apart."""
    proposals = survey_owners([[patent] for patent in patents]).proposals(merges)
    return merges.with_merges(proposal.names for proposal in proposals if proposal.is_safe)


def _untidiness(name: str) -> tuple[bool, ...]:
    return untagged(name) != name, not unicodedata.is_normalized("NFKC", name), name.isupper()


def _same_names(names: Iterable[str], parsed: Mapping[str, OwnerName]) -> Iterator[tuple[str, ...]]:
    by_stem: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_stem[parsed[name].stem].append(name)
    for alike in by_stem.values():
        forms = dict.fromkeys(parsed[name].legal_form for name in alike)
        # A name without a legal form can only be placed if there is one form to choose from.
        if len(forms.keys() - {""}) <= 1:
            yield tuple(alike)
        else:
            yield from (tuple(name for name in alike if parsed[name].legal_form == form) for form in forms)


def _with_equal_key(keyed: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    first: dict[str, str] = {}
    for name, key in keyed:
        if first.setdefault(key, name) != name:
            yield first[key], name


def _in_one_family(
    families: Sequence[Sequence[Patent]], leader: Mapping[str, str], parsed: Mapping[str, OwnerName]
) -> Iterator[tuple[str, str]]:
    """Similar names on different members of a family, or the sole owner's name in two scripts."""
    for members in (members for members in families if len(members) > 1):
        owner_sets = {frozenset(leader[name] for name in member.assignee if name in leader) for member in members}
        names = sorted(frozenset().union(*owner_sets))[:_MAX_OWNERS_IN_FAMILY]
        for one, other in itertools.combinations(names, 2):
            if any({one, other} <= owners for owners in owner_sets):
                continue  # co-applicants
            is_translation = _is_latin(parsed[one]) != _is_latin(parsed[other]) and max(map(len, owner_sets)) == 1
            if is_translation or fuzz.ratio(parsed[one].stem, parsed[other].stem) >= MIN_SIMILARITY_IN_FAMILY:
                yield one, other


def _misspelt(owners: Mapping[str, OwnerName], sizes: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Names that become another one when a rare, long word is corrected by one letter to a frequent one."""
    uses: Counter[str] = Counter()
    for name, owner in owners.items():
        uses.update(dict.fromkeys(filter(_is_long_latin, owner.words), sizes[name]))
    frequent = [word for word, count in uses.items() if count >= MIN_RIGHT_TO_MISSPELT]
    frequent += sorted(filter(_is_long_latin, COMMON_WORDS))
    by_stem = {owner.stem: name for name, owner in reversed(list(owners.items()))}
    for name, owner in owners.items():
        for word in (word for word in owner.words if len(owner.words) > 1 and 0 < uses[word] <= MAX_MISSPELT_FAMILIES):
            for right, _, _ in process.extract(word, frequent, scorer=OSA.distance, score_cutoff=1):
                corrected = from_words([right if other == word else other for other in owner.words])
                is_likelier = right in COMMON_WORDS or uses[right] >= MIN_RIGHT_TO_MISSPELT * uses[word]
                if is_likelier and by_stem.get(corrected.stem, name) != name:
                    yield by_stem[corrected.stem], name


def _is_long_latin(word: str) -> bool:
    # In Chinese, Japanese and Korean, one character is a whole word.
    return len(word) >= MIN_MISSPELT_LENGTH and word.isascii() and word.isalpha()


def _is_latin(owner: OwnerName) -> bool:
    return owner.stem.isascii()
