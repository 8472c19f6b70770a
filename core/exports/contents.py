"""All that a report says, gathered once for every format."""

from dataclasses import dataclass
from datetime import date

from ..analysis.findings import Finding, Topic, findings
from ..analysis.landscape import Landscape
from ..analysis.view import LandscapeView
from ..charts.colourings import f1_colouring
from ..charts.hierarchy import Colouring
from ..domain.errors import InputError
from ..domain.tree import ROOT
from ..domain.wording import counted
from .methods import method_notes
from .section import SECTION_NAMES, Kind, Section
from .standard_sections import gather_sections

FICTIONAL = "Fictional data"


@dataclass(frozen=True, eq=False)
class Contents:
    """A view of a landscape, with the words that go with it. All text is plain."""

    title: str
    made: date
    view: LandscapeView
    findings: dict[Topic, Finding]
    sections: dict[Kind, Section]
    left_out: dict[str, str]  # the names of the sections that lack their data, each with the reason
    methods: dict[str, str]

    @classmethod
    def of(cls, title: str, view: LandscapeView) -> "Contents":
        """The report of what is on screen."""
        if view.landscape.filters and not view.landscape.counts[ROOT]:
            raise InputError("There is nothing to report: no family passes the filters.")
        found = findings(view)
        sections, left_out = gather_sections(view, found)
        return cls(title, date.today(), view, found, sections, left_out, method_notes(view, left_out))

    @property
    def landscape(self) -> Landscape:
        """What is reported on."""
        return self.view.landscape

    @property
    def purpose(self) -> str:
        """What the report is, and for whom."""
        return "Patent landscape" + f" for {self.view.client_name}" * bool(self.view.client_name)

    @property
    def unsorted(self) -> str:
        """How many families every count leaves out for not being sorted, or nothing."""
        unsorted = self.landscape.whole.unsorted
        return f"{unsorted:,} not sorted" if unsorted else ""

    @property
    def filters(self) -> str:
        """The filters in words, or nothing."""
        words = self.landscape.filters.words(self.landscape.tree)
        return f"Filtered: {'; '.join(words)}" if words else ""

    @property
    def funnel(self) -> str:
        """From publications to the families in the charts."""
        landscape = self.landscape
        families = counted(len(landscape.families), "family", "families")
        publications = counted(landscape.publications, "publication")
        return f"{publications} → {families} → {landscape.counts[ROOT]:,} in the landscape"

    @property
    def dated(self) -> str:
        """The date of the data in words, or nothing."""
        landscape = self.landscape
        return landscape.data_date and f"Data {'as of' if landscape.date_is_stated else 'up to'} {landscape.data_date}"

    @property
    def f1_colours(self) -> Colouring:
        """The colours of the quality sunburst, with the source of their scores."""
        landscape = self.landscape
        source = landscape.evidence.headline + " (fictional data)" * landscape.brief.fictional
        return f1_colouring(landscape.tree, landscape.evidence.scores, "end to end", source)

    def headline(self, kind: Kind) -> str:
        """A section's finding, or else its name."""
        return self.sections[kind].headline or SECTION_NAMES[kind]


def gather(title: str, landscape: Landscape) -> Contents:
    """The report of a landscape as it first opens: for the brief's client, at the usual level, and as sorted."""
    return Contents.of(title, LandscapeView(landscape))
