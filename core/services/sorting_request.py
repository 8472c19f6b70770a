"""What `classify` is asked to do: the patents, the tree and the labels, from files and from a project."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from ..domain.errors import InputError
from ..domain.facet_edits import has_facet, shaped_like, with_choices
from ..domain.label_matching import match_labels
from ..domain.labels import Label, WrittenLabel
from ..domain.limits import check_tree
from ..domain.proposed_tree import holds_lists, plainly_several, proposed_tree, set_sizes, tree_from_labels
from ..domain.reader import ReaderAnswer
from ..domain.tree import Tree
from ..domain.wording import counted, listed
from ..readers.reading import Reading
from ..readers.source import Source
from ..readers.tables.labels import read_labels
from ..readers.tables.reader_answers import read_answers
from ..readers.tables.trees import read_tree
from ..storage.library import existing_project
from ..storage.project import Project
from ..storage.tree_loading import missing_categories
from .reader_endpoint import EndpointReading


@dataclass(frozen=True)
class Request:
    """What to sort, and into which tree. With `per_class`, that many labels are examples and the rest references."""

    reading: Reading
    tree: Tree
    labels: list[Label]
    passed_over: list[str]  # remarks on how the labels were taken, and on those that are not used
    per_class: int | None
    project: Project | None  # an existing project, to which the rest is added
    file_labels: Sequence[WrittenLabel]  # they replace the project's, as a labels file does on the Data page
    project_tree: Tree  # as it was when the request was read
    train: bool = False  # whether to train even where people have placed every family
    reader_answers: Sequence[ReaderAnswer] = ()  # beside any that the project has
    reader: EndpointReading | None = None

    @property
    def lacks_labels(self) -> bool:
        """Whether examples are to be drawn, and there are no labels to draw them from."""
        return bool(self.per_class) and not self.labels and not (self.project and self.project.labels())


def request_of(
    reading: Reading,
    tree_file: Source | None,
    labels_file: Source | None,
    per_class: int | None,
    project_name: str = "",
    *,
    facets: bool = False,
    several: bool = False,
) -> Request:
    """Labels come from their file or the patents, and the tree from its file, the project or the labels.

    Columns of ticks are labels where there are no others, if `several` is asked for or nothing else gives a tree.
    """
    file_labels, project = [], existing_project(project_name) if project_name else None
    kept, remarks = project.tree() if project else Tree(), []
    tree = shaped_like(read_tree(tree_file), kept) if tree_file else kept
    if labels_file:
        file_labels, reading = read_labels(labels_file, in_facets=facets or tree.faceted), replace(reading, labels=[])
    elif names := listed([f"“{name}”" for name in reading.facet_names]):
        if facets or has_facet(tree, reading.facet_names):
            reading = reading.with_facets()
            remarks.append(f"Took the columns {names} as facets.")
        elif not tree.nodes:
            remarks.append(f"To take the columns {names} as facets, give --facets.")
    if by_ticks := reading.ticked and not (file_labels or reading.labels) and (several or not tree.nodes):
        reading = reading.with_ticks()
        remarks.append("Took the columns of ticks as labels.")
    elif reading.ticked and not (file_labels or reading.labels):
        remarks.append("There are columns of ticks. To take them as labels, give --several or --categories-from ticks.")
    written = file_labels or reading.labels
    if not tree.nodes:
        tree = proposed_tree(written) if by_ticks and not several else tree_from_labels(written, lists=several)
        check_tree(tree)
    tree = with_choices(tree, facets=facets, several=several)
    patent_ids = {*(patent.id for patent in reading.patents), *(project.patent_ids() if project else ())}
    advice = _advice_on_several(written, tree)
    labels, passed_over = usable_labels(written, tree, patent_ids, strict=labels_file is not None, advice=advice)
    remarks += [*passed_over, *filter(None, [advice])]
    return Request(reading, tree, labels, remarks, per_class, project, file_labels, kept)


def with_reader_answers(request: Request, source: Source) -> tuple[Request, list[str]]:
    """The request with a file of the AI reader's answers, and an account of its rows."""
    held = request.project.patent_ids() if request.project else ()
    found = read_answers(source, request.tree, {*(patent.id for patent in request.reading.patents), *held})
    return replace(request, reader_answers=found.answers), found.account


def _advice_on_several(written: Sequence[WrittenLabel], tree: Tree) -> str:
    """What `--several` would change, if the labels plainly have categories that do not count."""
    if holds_lists(written) and any(";" in node.name for node in tree.nodes) and not tree.several:
        tree = tree_from_labels(written, lists=True)
    if not (facets := plainly_several(written, tree) - tree.several):
        return ""
    sizes = set_sizes(written, tree)
    uncounted = sum((size - 1) * patents for facet in facets for size, patents in sizes[facet].items())
    across = not tree.faceted and proposed_tree(written).faceted
    return (
        f"The labels give some patents several categories, and {uncounted:,} of those do not count. "
        f"--several counts them all{', and --facets makes each top branch a facet' * across}."
    )


def usable_labels(
    written: Sequence[WrittenLabel], tree: Tree, patent_ids: Collection[str], *, strict: bool, advice: str = ""
) -> tuple[list[Label], list[str]]:
    """Labels, and remarks on those passed over because their patent is not here. An unknown category is an error.

    A second label for one patent is a mistake only if `strict`, because overlapping exports often bring one.
    """
    labels, unmatched = match_labels(written, tree, patent_ids)
    labels.sort(key=attrgetter("patent_id"))  # where a family's labels disagree, the rows' order must not decide
    unknown = {entry.label.patent_id for entry in unmatched if entry.label.is_rest}
    unknown |= {
        entry.label.patent_id for entry in unmatched if tree.takes_sets and missing_categories([entry.label], tree)
    }
    labelled = set() if strict else {label.patent_id for label in labels} - unknown
    absent = [entry.label.patent_id for entry in unmatched if entry.label.patent_id not in patent_ids]
    repeated = [entry.label.patent_id for entry in unmatched if entry.label.patent_id in labelled]
    if wrong := [e for e in unmatched if e.label.patent_id in patent_ids and e.label.patent_id not in labelled]:
        others = f" {counted(len(wrong) - 1, 'other label')} cannot be used either." if wrong[1:] else ""
        if not strict:
            others += " If the files’ categories are not labels, leave them out when reading (--column HEADING=)."
        raise InputError(
            f"The label of {wrong[0].label.patent_id} cannot be used: {wrong[0].reason}{others} {advice}".strip()
        )
    if absent and not labels:
        hint = " If the numbers lack their country, give it when reading (--country)." * absent[0][0].isdigit()
        raise InputError(f"None of the labelled patents ({listed(absent, 3)}) is in the patent files.{hint}")
    return labels, [
        f"Passed over {counted(len(ids), 'label')} of patents {which}: {listed(ids)}."
        for ids, which in ((absent, "not in the files"), (repeated, "that another row has labelled"))
        if ids
    ]
