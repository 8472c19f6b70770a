"""What to say where a landscape lacks owners, dates or places, and what would give them."""

from collections import Counter

from ..domain.filters import tally_of
from ..domain.tree import ROOT
from ..domain.wording import counted
from ..features.terms import sections_of
from .landscape import Landscape, Listed

# By what a chart needs.
MISSING = {
    "owners": "An assignee or applicant column would show the owners.",
    "origins": "An assignee country column would show where the owners are from.",
    "countries": "Publication numbers, or a column of family countries or members, would show where patents are filed.",
    "statuses": "A legal status column would show which families are active.",
    "key patents": "A column of times cited, family size or family countries would show the key patents.",
    "dates": "A priority, filing or publication date column would give trends.",
    "years": "Growth takes at least two complete years.",
}


def unowned_note(landscape: Landscape) -> str:
    """A sentence on the families that `Landscape.tally` counts for no owner. Empty if there are none."""
    families, owners = landscape.under(ROOT), landscape.tally("owners")
    unowned = len(families) - landscape.known("owners")
    lumped = Counter({name: count for name, count in tally_of(families, "owners").items() if name not in owners})
    only = "".join(f", or only as “{name}”" for name, _ in lumped.most_common(1))
    return f"For {counted(unowned, 'family')} the owner is not given{only}." * bool(unowned)


def why_none(landscape: Landscape, column: Listed) -> str:
    """What to say in place of an empty `Landscape.tally`."""
    none = "None of these families names an owner." if column == "owners" else "None among these families."
    return none if landscape.whole.tally(column) else MISSING[column]


def unsorted_advice(landscape: Landscape) -> str:
    """Why some families are not sorted, and what would help. Empty if all are."""
    records = [landscape.records[row] for row in landscape.families.index[landscape.families["node"] == ROOT]]
    if not records:
        return ""
    if not landscape.run.summary.trained:
        unplaced = counted(len(records), "family")
        return f"Not sorted: {unplaced} that nobody has placed. Label them, or train a model to sort them."
    without_text = sum(not sections_of(record) for record in records)
    remedies = [
        any(record.cpc or record.ipc for record in records) and "add their codes to a category's keywords",
        without_text and f"import or fetch titles and abstracts ({without_text:,} of them lack both)",
        without_text < len(records) and "add keywords in their own words and language",
        "label a few of them",
    ]
    return (
        f"Not sorted: {counted(len(records), 'family')} that nothing links to a category. "
        f"To sort them, {' or '.join(remedy for remedy in remedies if remedy)}, and train again."
    )
