"""The steps from an empty project to a deck: which are done, and which is next."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from ..domain.labels import label_of_each_family
from ..domain.runs import Run
from ..methods.instant.method import ENOUGH_LABELS
from ..storage.audits import LEAST_ANSWERS
from ..storage.project import Project
from ..storage.publishing import unpublished_changes
from ..storage.runs import list_runs, load_run, published_run
from .audit_progress import newest_audit
from .explore import changes_since
from .finished import is_finished

Page = Literal["data", "tree", "train", "label", "quality", "report"]
STEPS: tuple[Page, ...] = get_args(Page)

EXAMPLES_PER_LEAF = 10
MOST_SHARE_TO_LABEL = 0.2  # so that a small landscape with a large tree is not asked to be labelled whole
_TEXT, _CODES = ("title", "abstract", "claims", "description"), ("cpc", "ipc")


@dataclass(frozen=True)
class Action:
    """Something to do, why, and the page and section on which it is done."""

    page: Page
    name: str
    reason: str
    section: str = ""

    @property
    def address(self) -> dict[str, str]:
        """The parameters of a link to it."""
        return {"section": self.section} if self.section else {}


@dataclass(frozen=True)
class NextStep:
    """What to do next, the steps that are done, and those that this project can do without."""

    action: Action
    done: frozenset[Page]
    needless: frozenset[Page] = frozenset()
    is_for_viewers: bool = False  # whether the landscape is published, or people have placed every family


_PUBLISH_AGAIN = Action("train", "Publish again", "Viewers do not see your latest changes.")


def next_step(project: Project, run_of: Callable[[Project, int], Run] = load_run) -> NextStep:
    """Where a project stands. It loads no patent, and one run, for which `run_of` may be a cache."""
    entries, published = list_runs(project), published_run(project)
    if not (entries and project.tree().nodes and project.patent_ids()):
        return _before_training(project, "Keywords are enough to start with.")
    run, is_published = run_of(project, entries[0].id), published == entries[0].id
    if run.summary.trained:
        return _after_training(project, run, is_published=is_published)
    if not is_finished(run.setup) or changes_since(project, run, published=True):
        return _before_training(project, "Some families are not placed yet.")
    is_behind = published and (not is_published or unpublished_changes(project, run))
    deck = Action("report", "Make the deck", "People have placed every family, so nothing needs training.")
    done: frozenset[Page] = frozenset(("data", "tree", "label"))
    return NextStep(_PUBLISH_AGAIN if is_behind else deck, done, frozenset(("train", "quality")), is_for_viewers=True)


def _before_training(project: Project, why_train: str) -> NextStep:
    has_text, has_tree = project.any_patent_has(_TEXT), bool(project.tree().nodes)
    can_be_sorted = has_text or project.any_patent_has(_CODES)
    if not project.patent_ids():
        action = Action("data", "Import patents", "An export from any database, or a list of numbers.")
    elif not can_be_sorted:
        action = Action("data", "Fetch the texts", "These patents have no text or codes to sort by.", "Google Patents")
    elif has_tree:
        action = Action("train", "Make a first draft", why_train)
    elif has_text:
        action = Action("tree", "Add the tree", "The client's categories, with a few keywords each.")
    else:
        action = Action("data", "Make a tree of codes", "These patents have no text, so sort by codes.", "Overview")
    done = _pages_where({"data": can_be_sorted, "tree": has_tree})
    return NextStep(action, done, is_for_viewers=bool(published_run(project)))


def _after_training(project: Project, run: Run, *, is_published: bool) -> NextStep:
    families, audit, has_text = run.setup.families, newest_audit(project), project.any_patent_has(_TEXT)
    roles = Counter(label.role for label in label_of_each_family(project.labels().values(), families).values())
    leaves = max(len(facet.leaves()) for facet in run.setup.tree.facets.values())
    wanted = min(EXAMPLES_PER_LEAF * leaves if leaves > 1 else ENOUGH_LABELS, int(MOST_SHARE_TO_LABEL * len(families)))
    is_scored = roles["reference"] >= LEAST_ANSWERS
    outdated_by = changes_since(project, run, published=True)
    lacks_labels = not is_published and bool(changes_since(project, run))
    done = _pages_where(
        {
            "data": True,
            "tree": True,
            "train": not (outdated_by or lacks_labels),
            "label": roles["example"] >= wanted,
            "quality": bool(audit and not audit.next_family),
        }
    )
    # Nobody can judge a patent without its text. Whoever has gone on to score or publish has labelled enough.
    cannot_audit = is_scored or not has_text or len(families) - roles.total() < LEAST_ANSWERS
    is_past_labels = bool(audit) or is_scored or is_published or not has_text
    needless = _pages_where({"label": is_past_labels, "quality": cannot_audit and not audit}) - done

    if outdated_by:
        action = Action("train", "Train again", f"Changed since the last run: {outdated_by}.")
    elif "label" not in done | needless:
        why = "They show how many families belong. " * (leaves == 1)
        action = Action("label", "Label examples", f"{why}{roles['example']:,} so far. Aim for about {wanted:,}.")
    elif lacks_labels:
        action = Action("train", "Train again", "The model has not seen your latest labels.")
    elif audit and audit.next_family:
        action = Action("quality", "Finish the audit", f"{audit}.")
    elif "quality" not in done | needless:
        action = Action("quality", "Audit a sample", "It measures how far to trust the landscape.")
    else:
        action = _delivering(project, run, is_published=is_published)
    return NextStep(action, done, needless, is_for_viewers=bool(published_run(project)))


def _delivering(project: Project, run: Run, *, is_published: bool) -> Action:
    if not published_run(project):
        return Action("train", "Publish the landscape", "That freezes it, so that viewers and the deck agree.")
    if not is_published:
        return Action("train", "Publish the new run", "Viewers still see an earlier one.")
    if unpublished_changes(project, run):
        return _PUBLISH_AGAIN
    return Action("report", "Make the deck", "The landscape is published and up to date.")


def _pages_where(steps: dict[Page, bool]) -> frozenset[Page]:
    return frozenset(page for page, holds in steps.items() if holds)
