"""The text and numbers of a report, computed once for every format."""

from datetime import date

from ..analysis.findings import findings
from ..analysis.view import LandscapeView
from ..domain.errors import InputError
from ..domain.tree import ROOT
from .methods import method_notes
from .sections import SECTION_NAMES, Kind, gather_sections


class Contents:
    """A view with its findings, sections and methods. All text is plain, and a phrase that does not apply is empty."""

    def __init__(self, title: str, view: LandscapeView) -> None:
        landscape = view.landscape
        if landscape.filters and not landscape.counts[ROOT]:
            raise InputError("There is nothing to report: no family passes the filters.")
        self.title, self.view, self.landscape, self.made = title, view, landscape, date.today()
        self.findings = findings(view)
        self.sections, self.left_out = gather_sections(view, self.findings)
        self.methods = method_notes(view, self.left_out)

        filters, unsorted = landscape.filters.words(landscape.tree), landscape.whole.unsorted
        named = landscape.brief.client if view.client is None else view.client  # a client need not own any patent
        self.purpose = " for ".join(filter(None, ("Patent landscape", view.peer_group.client or named)))
        self.stamp = "Fictional data" * landscape.brief.fictional
        self.filters = f"Filtered: {'; '.join(filters)}" if filters else ""
        self.unsorted = f"{unsorted:,} not sorted" if unsorted else ""
        self.dated = (day := landscape.data_date) and f"Data {'as of' if landscape.date_is_stated else 'up to'} {day}"

    def headline(self, kind: Kind) -> str:
        """A section's finding, or else its name."""
        return self.sections[kind].headline or SECTION_NAMES[kind]
