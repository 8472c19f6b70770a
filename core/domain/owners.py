"""Owners' names, and the user's decisions on which of them are one owner."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .errors import InputError

# Each entry is one word or form, in the spellings that databases and offices give it.
_ABBREVIATIONS = """
    univ university universities universitaet universitat universite universidad universita universiteit,
    inst institute institut institutes instituto, tech technology technologies technol, int international intl,
    nat national natl, gen general, res research, dev development, mfg manufacturing, lab labs laboratory laboratories,
    ind industry industries industrial, chem chemical chemicals, eng engineering, sci science sciences,
    found foundation, acad academy, ct center centre ctr, dept department, assn association, sys system systems,
    prod products, pharm pharma pharmaceutical pharmaceuticals, holding holdings, ges gesellschaft
"""
_LEGAL_FORMS = """
    co|company|cie, ltd|limited, ltda, inc|incorporated, corp|corporation, llc|limited liability company,
    lp|limited partnership, llp, plc|public limited company, pty, pte, pvt, ulc, publ,
    gmbh|mbh|gesellschaft mit beschrankter haftung, ag|aktiengesellschaft, kg|kommanditgesellschaft, kgaa, se, ev,
    sa|societe anonyme, sas, sarl, spa, srl, sl, bv, nv, ab|aktiebolag|aktiebolaget, oy, oyj, as, asa, aps,
    kk|kabushiki kaisha|kabushikikaisha|kabushiki gaisha, ooo, oao, zao, jsc|joint stock company
"""
_LEADING_FORMS = frozenset({"kk", "ooo", "oao", "zao", "jsc"})
_SMALL_WORDS = frozenset({"the", "of", "and", "for", "und", "et"})

_SHORT = {word: entry.split()[0] for entry in _ABBREVIATIONS.split(",") for word in entry.split()}
_FORM = {
    tuple(_SHORT.get(word, word) for word in spelling.split()): entry.split("|")[0].strip()
    for entry in _LEGAL_FORMS.split(",")
    for spelling in entry.split("|")
}
_LONGEST_FORM = max(map(len, _FORM))
# The ordinary words of company names, whose misspellings can be told from other names.
COMMON_WORDS = frozenset(re.findall(r"\w+", _ABBREVIATIONS + _LEGAL_FORMS))

_LONGEST_NAME = 500  # characters that are looked at; the time would grow with the square of the rest
# Espacenet appends `[US]`, Lens the date of an assignment, and Derwent its own code.
_DATABASE_TAG = re.compile(r"(?:\s*(?:\[[A-Z]{2}\]|\(\d{4}-\d\d-\d\d\)|\([A-Z]{4}-[A-Z](?:[\w -]*)\)))+$")
_EAST_ASIAN_FORM = re.compile(r"(?:股份)?有限(?:责任|責任)?公司|株式[会會]社|有限会社|주식회사|유한회사|\([株有주]\)")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LETTERS_WITHOUT_DECOMPOSITION = str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "œ": "oe", "đ": "d", "ı": "i"})
_INITIALS = re.compile(r"\b[a-z](?: [a-z]\b)+")


@dataclass(frozen=True)
class OwnerMerges:
    """The user's decisions on owners. They apply on reading, so the names in the patents stay as written."""

    # Each spelling, with the name that it is counted under.
    spellings: dict[str, str] = field(default_factory=dict)
    # Sets of names that look alike, and that the user has said are different owners.
    rejected: tuple[tuple[str, ...], ...] = ()
    # Each subsidiary, with its group.
    parents: dict[str, str] = field(default_factory=dict)

    def spelled(self, name: str) -> str:
        """An owner's accepted spelling."""
        return self.spellings.get(name, name)

    def merged(self, name: str) -> str:
        """The name that an owner is counted under: its group if it has one, otherwise its accepted spelling."""
        spelling = self.spelled(name)
        return self.parents.get(spelling, spelling)

    def with_merges(self, name_sets: Iterable[Sequence[str]]) -> "OwnerMerges":
        """Count each set of names under its first, along with whatever was merged into them before."""
        renamed = dict(self.spellings)
        for first, *others in name_sets:
            kept = _final(first, renamed)
            renamed.update({other: kept for other in (_final(name, renamed) for name in others) if other != kept})
        spellings = {name: _final(name, renamed) for name in renamed}
        parents: dict[str, str] = {}
        # The name that stays decides the group, where two merged names were in different ones.
        for owner in sorted(self.parents, key=lambda owner: owner in spellings):
            subsidiary, group = _final(owner, spellings), _final(self.parents[owner], spellings)
            if subsidiary != _final(group, parents):
                parents.setdefault(subsidiary, group)
        return replace(self, spellings=spellings, parents={owner: _final(owner, parents) for owner in parents})

    def without_merges(self, names: Sequence[str]) -> "OwnerMerges":
        """Split these owners into their spellings again, which the next import must then leave apart."""
        split = {name: written for name, written in self.variants().items() if name in names}
        kept = replace(self, spellings={written: name for written, name in self.spellings.items() if name not in split})
        return kept.with_rejections((name, *written) for name, written in split.items())

    def with_rejections(self, name_sets: Iterable[Sequence[str]]) -> "OwnerMerges":
        """Remember that the names in each set are different owners."""
        return replace(self, rejected=tuple(dict.fromkeys((*self.rejected, *map(tuple, name_sets)))))

    def without_rejections(self, name_sets: Iterable[Sequence[str]]) -> "OwnerMerges":
        """Let these merges be proposed again."""
        reopened = set(map(tuple, name_sets))
        return replace(self, rejected=tuple(names for names in self.rejected if names not in reopened))

    def usual_name(self, owners: Sequence[str]) -> str:
        """What to call a group that was given no name: after a group among its members, or else the first of them."""
        return next(iter([*(owner for owner in owners if owner in self.parents.values()), *owners]), "")

    def with_group(self, name: str, owners: Iterable[str]) -> "OwnerMerges":
        """Count owners under a parent, which may be one of them, an existing group or a new name."""
        if not (name := " ".join(name.split())):
            raise InputError("Give the group a name.")
        members = set(map(self.spelled, owners))
        group = self.spelled(name) if self.spelled(name) in members else self.merged(name)
        if not members - {group}:
            raise InputError("Choose the owners that belong to the group.")
        members |= {owner for owner, parent in self.parents.items() if parent in members}
        parents = self.parents | dict.fromkeys(sorted(members), group)
        return replace(self, parents={owner: parent for owner, parent in parents.items() if owner != group})

    def without_subsidiaries(self, owners: Iterable[str]) -> "OwnerMerges":
        """Take owners out of their groups."""
        freed = set(owners)
        return replace(self, parents={owner: group for owner, group in self.parents.items() if owner not in freed})

    def variants(self) -> dict[str, list[str]]:
        """Each merged owner's other spellings."""
        gathered = defaultdict(list)
        for written, name in self.spellings.items():
            gathered[name].append(written)
        return dict(gathered)


def _final(name: str, renamed: Mapping[str, str]) -> str:
    while name in renamed:
        name = renamed[name]
    return name


class OwnerName(NamedTuple):
    """`The Acme Laboratories Co., Ltd.` has the words `acme lab` and the legal form `ltd`."""

    words: tuple[str, ...]
    legal_form: str

    @property
    def stem(self) -> str:
        """The words without spaces, on which databases disagree."""
        return "".join(self.words)


def parse_owner(name: str) -> OwnerName:
    """A name's words and legal form, without case, accents, punctuation, abbreviation or databases' tags."""
    text = _EAST_ASIAN_FORM.sub(" ", untagged(unicodedata.normalize("NFKC", name[:_LONGEST_NAME]))).casefold()
    text = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text)).translate(_LETTERS_WITHOUT_DECOMPOSITION)
    text = "".join(character if _is_part_of_word(character) else " " for character in re.sub("['’]", "", text))
    text = _INITIALS.sub(lambda initials: initials[0].replace(" ", ""), " ".join(text.split()))
    return from_words(unicodedata.normalize("NFC", text).split())


def from_words(written: list[str]) -> OwnerName:
    """The name that these lower-case words make."""
    words = tuple(_SHORT.get(word, word) for word in written if word not in _SMALL_WORDS)
    forms = set()
    while length := next((n for n in range(_LONGEST_FORM, 0, -1) if n < len(words) and words[-n:] in _FORM), 0):
        forms.add(_FORM[words[-length:]])
        words = words[:-length]
    for length in (3, 2, 1):
        if length < len(words) and _FORM.get(words[:length]) in _LEADING_FORMS:
            forms.add(_FORM[words[:length]])
            words = words[length:]
    # "Co., Ltd." is also written "Ltd.", but a lone "& Co." is a form of its own.
    return OwnerName(words, " ".join(sorted(forms - {"co", "publ"} or forms)))


def untagged(name: str) -> str:
    """A name less what a database has appended to it."""
    return name[:-_LONGEST_NAME] + _DATABASE_TAG.sub("", name[-_LONGEST_NAME:])


def _is_part_of_word(character: str) -> bool:
    # Marks carry meaning outside the Latin script: Japanese voicing, Indic vowels.
    return character.isalnum() or unicodedata.category(character).startswith("M")
