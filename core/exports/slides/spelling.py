"""Names and titles as slides write them. The other formats keep the data's spelling, so that it can be searched for."""

import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain

from ...analysis.citing import citing_of
from ...analysis.landscape import Landscape, cached_per_landscape
from ...analysis.view import LandscapeView
from ...domain.capitals import in_capitals, name_case, sentence_case, spellings_in, spellings_of_names
from ..sections.section import Section

MOST_READ = 2000  # families whose texts show how words are spelt
_WORD = re.compile(r"\w+")


class Spelling:
    """Puts the data's names into ordinary case within the report's own sentences. Never give it a consultant's."""

    def __init__(self, landscape: Landscape) -> None:
        self._read = landscape.records[:: 1 + len(landscape.records) // MOST_READ]
        names = set(chain.from_iterable(landscape.families["owners"]))
        written = {name for record in landscape.records for name in record.assignee}
        typed = (names | {landscape.brief.client}) - written | {node.name for node in landscape.tree.whole.nodes}
        if LandscapeView(landscape).is_portfolio:
            names.update(chain.from_iterable(citing_of(landscape)["citing_owners"]))
        self._written = written | names
        names, typed = ({name.rstrip(".") for name in each} for each in (names, typed))  # as a sentence may end
        # Two owners that differ only in case would become one label.
        alike = Counter(map(str.casefold, names))
        self._free = {name for name in names - typed if alike[name.casefold()] == 1}
        self._by_first_word = defaultdict[str, list[str]](list)
        for name in sorted(names | typed, key=len, reverse=True):
            if first := _WORD.match(name):
                self._by_first_word[first[0]].append(name)

    def text(self, text: str, titles: Mapping[str, str] | None = None) -> str:
        """A sentence or a label. `titles` are the new spellings of the titles that may follow a patent's number."""
        for title, spelt in (titles or {}).items():
            if f": {title}" in text:
                return text.replace(f": {title}", f": {spelt}", 1)
        parts, done = list[str](), 0
        for word in _WORD.finditer(text):
            names = self._by_first_word.get(word[0], ()) if word.start() >= done else ()
            if name := next((it for it in names if _stands_at(text, it, word.start())), ""):
                parts += [text[done : word.start()], self._name(name)]
                done = word.start() + len(name)
        return "".join(parts) + text[done:]

    def section(self, section: Section) -> Section:
        """Its words and labels. Of its cells only titles and owners change, since others may hold notes."""
        longest_first = sorted(section.titles, key=len, reverse=True)
        titles = {title: self._title(title, section.titles[title]) for title in longest_first if title}

        def spelt(label: str) -> str:
            return self.text(label, titles) if isinstance(label, str) else label

        table = section.table.rename(index=spelt, columns=spelt)
        if section.titles and "Title" in table:
            table["Title"] = [titles.get(title, title) for title in table["Title"]]
        for heading in table.columns.intersection(["Owner", "Other owners"]) if section.titles else ():
            table[heading] = table[heading].map(self.text)
        return replace(
            section,
            headline=self.text(section.headline),
            measure=self.text(section.measure),
            table=table,
            caveat=self.text(section.caveat),
            colours={spelt(name): colour for name, colour in section.colours.items()},
            remarks={heading: list(map(spelt, lines)) for heading, lines in section.remarks.items()},
            notes={spelt(name): note for name, note in section.notes.items()},
            sparse=[replace(cell, row=self.text(cell.row)) for cell in section.sparse],
        )

    def _title(self, title: str, abstract: str) -> str:
        return sentence_case(title, ChainMap(spellings_in([abstract]), self._prose)) if title.isupper() else title

    def _name(self, name: str) -> str:
        if name not in self._free or not in_capitals(name):
            return name
        return name_case(name, self._names, self._prose)

    @cached_property
    def _names(self) -> dict[str, str]:
        return spellings_of_names(self._written)

    @cached_property
    def _prose(self) -> dict[str, str]:
        return spellings_in(text for it in self._read for text in (it.abstract[:1500], _unless_headline(it.title)))


spelling_of = cached_per_landscape(Spelling)


def _unless_headline(title: str) -> str:
    """Where Every Word Has A Capital, only those with more than one show their spelling."""
    return re.sub(r"\b[A-Z][a-z]{2,}\b", lambda word: word[0].lower(), title)


def _stands_at(text: str, name: str, start: int) -> bool:
    return text.startswith(name, start) and not text[start + len(name) :][:1].isalnum()
