"""Exploring a project's landscape: loading it, whether it is up to date, and what the pages show of it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from ..analysis.changes import NEW, Changes
from ..analysis.competitors import MIN_FAMILIES, MIN_FOR_ENTRANT, NOT_FREEDOM_TO_OPERATE
from ..analysis.crossed_branches import crossed_branches, sibling_branches
from ..analysis.crossing import MOST_CELLS, Crossing
from ..analysis.crosstab import Crosstab
from ..analysis.findings import crossing_findings, findings
from ..analysis.holder import is_portfolio
from ..analysis.landscape import Landscape, Listed
from ..analysis.missing import MISSING, unowned_note, unsorted_advice, why_none
from ..analysis.portfolio import NO_CITING, NO_CITING_OWNERS, NO_INVENTORS, NO_PARTNERS, Portfolio
from ..analysis.sorted_list import sorted_list
from ..analysis.status import categories_by_status, owners_by_status, status_note
from ..analysis.timeline import MIN_FOR_GROWTH, Timeline
from ..analysis.view import MOSTLY_UNSORTED, LandscapeView
from ..domain.baselines import Baseline
from ..domain.errors import InputError
from ..domain.patents import Patent
from ..domain.runs import Run
from ..domain.tree import NOT_SORTED, ROOT
from ..domain.wording import counted, listed
from ..evaluation.audit_scores import audit_evidence
from ..evaluation.evidence import Evidence
from ..readers.code_titles import names_for
from ..readers.tables.writing import table_csv
from ..storage import publishing
from ..storage.audits import AUDITS, audited_patent_ids
from ..storage.deck import published_deck
from ..storage.past_labels import labels_under
from ..storage.project import Project
from ..storage.publishing import AuditSnapshot, ManualOverrides, PublishedContext
from ..storage.runs import list_runs, load_run, published_run, shown_run

__all__ = [
    "MIN_FAMILIES",
    "MIN_FOR_ENTRANT",
    "MIN_FOR_GROWTH",
    "MISSING",
    "MOSTLY_UNSORTED",
    "MOST_CELLS",
    "NEW",
    "NOT_FREEDOM_TO_OPERATE",
    "NO_CITING",
    "NO_CITING_OWNERS",
    "NO_INVENTORS",
    "NO_PARTNERS",
    "Changes",
    "Crossing",
    "Crosstab",
    "Landscape",
    "LandscapeView",
    "Listed",
    "Portfolio",
    "Timeline",
    "categories_by_status",
    "changes_since",
    "crossed_branches",
    "crossing_findings",
    "findings",
    "landscape_of",
    "mix_ups",
    "owners_by_status",
    "published_landscape",
    "published_run",
    "shown_run",
    "sibling_branches",
    "sorted_csv",
    "status_note",
    "unowned_note",
    "unsorted_advice",
    "why_none",
    "why_outdated",
]


def landscape_of(project: Project, run: Run, patents: Mapping[str, Patent]) -> Landscape:
    """A run with the project's newest labels, owner merges and audit, and without the patents removed since."""
    overrides, evidence = ManualOverrides.since(run, project), {}
    run = run.without(run.setup.patent_ids.difference(patents))
    if project.read(AUDITS):
        labels = labels_under(project, run.setup.tree).values()
        evidence = audit_evidence(project, run, AuditSnapshot.of(project), labels)
    baselines = partial(publishing.baselines_of, project, run)
    return _landscape(project, PublishedContext.of(project), run, patents, overrides, evidence, baselines)


def published_landscape(project: Project, patents: Mapping[str, Patent]) -> Landscape:
    """The published run as it was published. `patents` are the project's."""
    if (run_id := published_run(project)) is None:
        raise InputError("No run is published.")
    run, context = load_run(project, run_id), publishing.published_context(project)
    run, overrides = run.without(context.removed), publishing.published_overrides(project)
    evidence = audit_evidence(project, run, publishing.published_snapshot(project), overrides.labels_over(run))
    if not evidence and context.later_audit:
        evidence = audit_evidence(project, run, *context.later_audit)
    ids = publishing.published_ids(project)  # a later patent's date would move the date of the data
    removed_since = project.records_of(id_ for id_ in ids if id_ not in patents)
    held = {id_: patents.get(id_) or removed_since[id_] for id_ in ids}
    baselines, as_published = publishing.published_baselines(project), publishing.patents_as_published(project)
    return _landscape(project, context, run, held, overrides, evidence, lambda: baselines, as_published)


def changes_since(project: Project, run: Run, *, published: bool = False) -> str:
    """What has changed since a run was trained, as a phrase; empty if nothing has.

    For the `published` run, only what it cannot show without training. `unpublished_changes` has the rest.
    """
    setup, changed = run.whole.setup, []
    held, trained_on = set(project.patent_ids()), setup.patent_ids.union(setup.removed)
    if added := held - trained_on:
        changed.append(counted(len(added), "new patent"))
    if removed := trained_on - held:
        changed.append(counted(len(removed), "removed patent"))
    if not (changed or published) and project.patents_revision != setup.patents_revision:
        changed.append("the patents' details")
    if project.tree() != setup.tree:
        changed.append("the tree")
    if published:
        return listed(changed)
    audited = audited_patent_ids(project)  # no model learns from these, so their answers call for no training
    relabelled = {label.patent_id for label in set(project.labels().values()) ^ set(setup.labels)}
    if relabelled - audited - removed:
        changed.append("the labels")
    return listed(changed)


def why_outdated(project: Project, run: Run) -> str:
    """A sentence on how the project has changed since the run on show; empty if it has not."""
    published, newest = published_run(project), list_runs(project)[0]
    if not (run.summary.trained or newest.summary.trained):  # it follows the project, or waits to be published again
        return ""
    if published not in (None, newest.id):
        return "This is the published run. Newer ones exist."
    changed = changes_since(project, run, published=published is not None)
    return changed and f"Changed since this run: {changed}."


def sorted_csv(landscape: Landscape, blind: Collection[int] = ()) -> bytes:
    """The sorted list, as a CSV file for Excel."""
    return table_csv(sorted_list(landscape, blind))


def mix_ups(landscape: Landscape, node: str) -> list[tuple[int, str, str]]:
    """The mistakes that involve a node: how often, the right category's name and the model's. The commonest first."""
    tree, scores = landscape.tree, landscape.evidence.scores
    found = [
        (count, tree.name(belongs), NOT_SORTED if predicted == ROOT else tree.name(predicted))
        for belongs, row in (scores.leaves.confusion if scores and scores.leaves else {}).items()
        for predicted, count in row.items()
        if belongs != predicted and node in (ROOT, *tree.lineage(belongs), *tree.lineage(predicted))
    ]
    return sorted(found, key=lambda mix_up: -mix_up[0])


def _landscape(
    project: Project,
    context: PublishedContext,
    run: Run,
    patents: Mapping[str, Patent],
    overrides: ManualOverrides,
    evidence: Mapping[str, Evidence],
    baselines: Callable[[], Sequence[Baseline]],
    as_published: Mapping[str, Patent] | None = None,
) -> Landscape:
    return Landscape(
        run,
        patents,
        overrides.labels_over(run),
        evidence=evidence,
        least_confidence=overrides.least_confidence,
        reserved=context.reserved,
        brief=context.brief,
        owner_merges=overrides.owner_merges,
        as_published=as_published,
        headings=project.headings,
        shown_headings=published_deck(project).columns if project.read_only else None,
        notes=context.notes,
        baselines=baselines,
        code_names=names_for(project),
        is_portfolio=is_portfolio,
    )
