"""The AI reader in a project: turning it on, reading and drafting as background jobs, and batches for an assistant."""

import os
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from ..analysis.similarity import project_encoder
from ..domain.endpoint import Endpoint
from ..domain.errors import GroveError, InputError
from ..domain.jobs import Handler
from ..domain.progress import Progress, Step
from ..domain.reader import ReaderAnswer
from ..domain.runs import Recipe, Run
from ..domain.tree import Tree
from ..features.corpus import PreparedCorpus, present_setup
from ..jobs import queue
from ..methods.reader.budget import Budget
from ..methods.reader.drafting import draft_prompt, read_draft
from ..methods.reader.keys import ADDRESS_VARIABLE, KEY_STORE, forget_key, key_for, save_key
from ..methods.reader.messages import Declined, Unanswered
from ..methods.reader.prompts import Prompts
from ..methods.table import needs_worker
from ..readers.tables.trees import tree_csv
from ..storage.library import open_project
from ..storage.project import READ_ONLY, Project
from ..storage.reader_answers import present_answers
from ..storage.reader_consent import Allowance, Consent, amend_consent, consent_of, set_consent
from ..storage.runs import chosen_recipe
from ..storage.server_paths import is_shared
from ..storage.tree_loading import load_tree
from .reader_endpoint import EndpointReader, connect
from .reader_plan import Plan, drafting_plan, prompts_for, reading_plan
from .reading_loop import next_to_read, read_project
from .train import train_project

__all__ = ["KEY_STORE", "Plan", "forget_key", "key_for", "reading_plan"]

READING, DRAFTING = "reading", "drafting"
LONGEST_SUBJECT = 500
NO_SHARED_ADDRESS = (
    f"On a shared dashboard, only the person who runs it can name the reader’s address, in {ADDRESS_VARIABLE}."
)
_LANE = "reader"


@dataclass(frozen=True)
class Unread:
    """A project's families without an answer, the most worth reading first, and the prompts for them."""

    rows: list[int]
    prompts: Prompts


@dataclass(frozen=True)
class Outcome:
    """What a reading job leaves for the page to say."""

    summary: str
    shortfalls: list[str]


@dataclass(frozen=True)
class Draft:
    """A tree that the reader has drafted, and that the project does not use yet."""

    tree: Tree

    @property
    def csv(self) -> bytes:
        """The draft as a tree file."""
        return tree_csv(self.tree)


def shared_address() -> str:
    """The address that whoever started the dashboard has named."""
    return os.environ.get(ADDRESS_VARIABLE, "")


def endpoint_of(project: Project) -> Endpoint | None:
    """The endpoint that is turned on for a project."""
    consent = consent_of(project)
    return consent.endpoint if consent and _is_allowed(consent.endpoint) else None


def turn_on(project: Project, endpoint: Endpoint, secret: str = "") -> None:
    """Name a project's endpoint, and save any key for it. Nothing is sent, and nothing allowed earlier still holds."""
    if project.read_only:
        raise InputError(READ_ONLY)
    if not _is_allowed(endpoint) or (secret and is_shared()):
        raise InputError(NO_SHARED_ADDRESS)
    if secret.strip():
        save_key(endpoint, secret)
    turn_off(project)
    set_consent(project, Consent(endpoint))


def turn_off(project: Project) -> None:
    """Stop the project's reader. Its answers and any finished draft stay."""
    set_consent(project, None)
    for job in queue.list_jobs(project.id):
        if job.kind in (READING, DRAFTING) and job.status != "done":
            queue.remove(job.id)


def set_subject(project: Project, shown: str, typed: str) -> None:
    """Change the line on what the landscape is about."""
    brief = replace(project.brief, subject=shown)
    project.amend_brief(brief, replace(brief, subject=" ".join(typed.split())[:LONGEST_SUBJECT]))


def unread(project: Project, prepared: PreparedCorpus, encoder: str, progress: Progress) -> Unread:
    """What there is left to read."""
    setup = present_setup(project, prepared)
    rows = next_to_read(prepared.corpus, setup, Recipe(changes={"encoder": encoder}), progress)
    prompts = prompts_for(prepared.corpus, setup, project.brief.subject, encoder, progress, project.models_folder)
    return Unread(rows, prompts)


def askable_rows(project: Project, prepared: PreparedCorpus, rows: Sequence[int]) -> list[int]:
    """These rows, less those that the project's endpoint has declined."""
    declined = _declined_rows(consent_of(project), prepared)
    return [row for row in rows if row not in declined]


def unused_answers(project: Project, run: Run | None) -> int:
    """How many of the project's answers a run was not given."""
    given = {answer.patent_id: answer.nodes for answer in run.setup.reader_answers} if run else {}
    return sum(given.get(id_) != answer.nodes for id_, answer in present_answers(project).items())


def start_reading(project: Project, plan: Plan, limit: int) -> int:
    """Queue the reading that the user has seen."""
    return _submit(project, READING, "The AI reader’s work", reading_job, plan, limit)


def outcome_of(result: object) -> Outcome:
    """The result of a reading job that is done."""
    return msgspec.convert(result, Outcome)


def reading_job(payload: dict[str, Any], progress: Progress) -> Outcome:
    """The worker's side of `start_reading`. It trains with the answers, unless the method is a slow one."""
    project, consent, allowance = _allowed(payload, READING)
    prepared, encoder = PreparedCorpus.of_project(project), project_encoder(project)
    setup = present_setup(project, prepared)
    prompts = prompts_for(prepared.corpus, setup, project.brief.subject, encoder, progress, project.models_folder)
    with connect(consent.endpoint, _budget(project, READING, allowance)) as client:
        reader = EndpointReader(client, prompts, progress)

        def ask(rows: Sequence[int]) -> Iterator[ReaderAnswer]:
            try:
                for answer in reader.ask(rows):
                    _note(project, READING, answered=allowance.answered + reader.asking.answered)
                    yield answer
            finally:
                new = (id_ for id_, cause in reader.asking.unanswered.items() if isinstance(cause, Declined))
                amend_consent(project, lambda now: replace(now, declined=(*consent.declined, *new)))

        count = allowance.families - allowance.answered
        read_project(project, prepared, ask, count, reader.progress, _declined_rows(consent, prepared))
    outcome = Outcome(reader.summary(allowance.answered), reader.shortfalls)
    if not needs_worker(chosen := chosen_recipe(project)):
        train_project(project, chosen, progress)
    return outcome


def plan_draft(project: Project, prepared: PreparedCorpus, endpoint: Endpoint, families: int) -> Plan:
    """What drafting a tree would send."""
    return drafting_plan(endpoint, prepared.corpus, project.brief.subject, families)


def start_draft(project: Project, plan: Plan, limit: int) -> int:
    """Queue the drafting that the user has seen."""
    return _submit(project, DRAFTING, "Drafting a tree", drafting_job, plan, limit)


def drafting_job(payload: dict[str, Any], progress: Progress) -> Draft:
    """The worker's side of `start_draft`. It leaves the project's tree as it is."""
    project, consent, allowance = _allowed(payload, DRAFTING)
    prompt = draft_prompt(PreparedCorpus.of_project(project).corpus, project.brief.subject, allowance.families)
    progress(Step("Waiting for the reader"))
    with connect(consent.endpoint, _budget(project, DRAFTING, allowance)) as client:
        try:
            return Draft(client.ask(prompt, read_draft))
        except Unanswered as cause:
            raise GroveError(f"There is no draft, because {cause}.") from None


def waiting_draft(project: Project) -> Draft | None:
    """The draft that the user has neither taken nor discarded."""
    done = (job for job in queue.list_jobs(project.id, DRAFTING) if job.status == "done")
    return next((msgspec.convert(job.result, Draft) for job in done), None)


def take_draft(project: Project, draft: Draft) -> None:
    """Make a draft the project's tree, as one step that can be undone."""
    load_tree(project, draft.tree)
    discard_draft(project)


def discard_draft(project: Project) -> None:
    """Forget the waiting draft."""
    queue.remove_jobs(project.id, DRAFTING)


def _is_allowed(endpoint: Endpoint) -> bool:
    return not is_shared() or (bool(shared_address()) and Endpoint.of(shared_address(), endpoint.model) == endpoint)


def _submit(project: Project, kind: str, title: str, handler: Handler, plan: Plan, limit: int) -> int:
    if endpoint_of(project) != plan.endpoint:
        raise InputError("The reader has been turned off or changed in another tab, so nothing was sent.")
    if queue.is_busy(project.id, kind):
        raise InputError("The reader is at work on this already.")
    plan.check(limit)
    allowance = Allowance(uuid.uuid4().hex, limit, plan.families)
    queue.remove_jobs(project.id, kind)

    def allow(consent: Consent) -> Consent:
        is_same = consent.endpoint == plan.endpoint
        return replace(consent, allowances=consent.allowances | {kind: allowance}) if is_same else consent

    amend_consent(project, allow)
    return queue.submit(project.id, kind, title, handler, {"project": project.id, "allowance": allowance.id}, _LANE)


def _allowed(payload: dict[str, Any], kind: str) -> tuple[Project, Consent, Allowance]:
    project = open_project(payload["project"])
    consent = consent_of(project)
    if not consent or not (allowance := consent.allowances.get(kind)) or allowance.id != payload["allowance"]:
        raise GroveError("The reader has been turned off or changed since, so nothing was sent.")
    return project, consent, allowance


def _budget(project: Project, kind: str, allowance: Allowance) -> Budget:
    return Budget(allowance.tokens, allowance.spent, lambda tokens: _note(project, kind, spent=tokens))


def _note(project: Project, kind: str, **used: Any) -> None:
    def noted(consent: Consent) -> Consent:
        own = {kind: replace(consent.allowances[kind], **used)} if kind in consent.allowances else {}
        return replace(consent, allowances=consent.allowances | own)

    amend_consent(project, noted)


def _declined_rows(consent: Consent | None, prepared: PreparedCorpus) -> set[int]:
    return {prepared.rows_by_id[id_] for id_ in (consent.declined if consent else ()) if id_ in prepared.rows_by_id}
