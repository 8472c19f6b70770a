import pytest

from core.domain.errors import InputError
from core.storage import cleaning
from core.storage.cleaning import FAMILY_RULE, OWNER_MERGES
from core.storage.library import create_project


def test_every_edit_is_saved_and_undone_in_turn():
    project = create_project("Kettles")
    edits = [
        (cleaning.set_family_rule, {"identical_text": False}),
        (cleaning.merge_owners, [("Acme", "ACME")]),
        (cleaning.reject_merges, [("Krohne", "Krone")]),
        (cleaning.group_owners, "Holding", ["ACME"]),
        (cleaning.ungroup_owners, ["Acme"]),
        (cleaning.reconsider_merges, [("Krohne", "Krone")]),
        (cleaning.split_owners, ["Acme"]),
    ]
    states = []
    for edit, *arguments in edits:
        states.append((project.read(FAMILY_RULE), project.read(OWNER_MERGES)))
        edit(project, *arguments)
        assert (project.read(FAMILY_RULE), project.read(OWNER_MERGES)) != states[-1]
    for state in reversed(states):
        assert project.undo(project.last_change()[0])
        assert (project.read(FAMILY_RULE), project.read(OWNER_MERGES)) == state


def test_a_refused_edit_leaves_nothing_to_undo():
    project = create_project("Kettles")
    with pytest.raises(InputError):
        cleaning.group_owners(project, "", ["Acme"])
    assert project.last_change() is None
