from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from core.analysis.labelling.suspects import Suspect
from core.analysis.labelling.working_model import Learner
from core.domain.errors import EncoderUnavailable
from core.domain.labels import UNSURE, Label
from core.domain.patents import Patent
from core.domain.tree import OFF_TOPIC, ROOT, Node, Tree
from core.domain.tree_edits import describe_node, split_node
from core.methods.instant.model import InstantModel
from core.services.audit import start_audit
from core.services.explore import landscape_of, published_landscape
from core.services.train import train_project
from core.storage.audits import audited_patent_ids
from core.storage.folders import SOURCE_ROOT
from core.storage.library import create_project
from core.storage.publishing import least_confidence, publish_run, set_least_confidence
from core.storage.runs import choose_recipe, list_runs, load_run
from core.storage.tree_loading import load_tree
from core.storage.trees import apply_edit
from tests.analysis.labelling.states import IDS, TRUTH
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, give, orchard, orchard_project
from tests.orchard.audited import check
from tests.pages.screen import labelled, press, toasts, words_on


@pytest.fixture
def project():
    project = orchard_project(labelled=False)
    choose_recipe(project, WITHOUT_DOWNLOADS)
    return project


def on_show(app):
    return next(id_ for id_ in IDS if f"{id_} · " in words_on(app))


def starting(app, text):
    return next(button.label for button in app.button if button.label.startswith(text))


def test_every_kind_of_answer_is_stored_and_undo_brings_the_patent_back(open_page, project):
    app = open_page("label", project)
    for answer in ("Off-topic", "Unsure"):
        press(app, answer)
    press(app, starting(app, "Only"))
    labelled(app.selectbox, "Second category (choose it first)").set_value("store").run()
    last = on_show(app)
    labelled(app.selectbox, "Another category").set_value("water").run()
    off_topic, unsure, parent, both = project.labels().values()
    assert (off_topic.node, unsure.node, parent.node in ("growing", "harvest")) == (OFF_TOPIC, UNSURE, True)
    assert both == Label(last, "water", "example", "queue", ("store",))
    assert on_show(app) != last
    assert on_show(press(app, "Undo")) == last
    assert list_runs(project) == []


def test_a_single_category_is_a_plain_yes_or_no(open_page, project):
    load_tree(project, Tree((Node("it", "Irrigation", keywords=TREE_OF_TOOLS.keywords("water")),)))
    app = open_page("label", project)
    assert "Does it belong in “Irrigation”?" in words_on(app)
    assert [it.label for it in app.button if str(it.key).startswith("answer-")] == ["**Yes**", "**No**", "Unsure"]
    assert [it.label for it in app.main.selectbox] == []
    assert not app.main.get("popover")
    for answer in ("**Yes**", "**Yes**", "**No**", "Unsure"):
        press(app, answer)
    assert [label.node for label in project.labels().values()] == ["it", "it", OFF_TOPIC, UNSURE]
    assert "3 examples · 2 yes, 1 no" in words_on(app)


def test_an_empty_queue_says_when_nothing_is_left_to_label(open_page):
    project = orchard_project()
    choose_recipe(project, WITHOUT_DOWNLOADS)
    assert "Every family has a label" in words_on(open_page("label", project))


def test_a_random_draw_is_recorded_as_one(open_page, project):
    app = open_page("label", project)
    app.session_state["queue-order"] = "random"
    press(app.run(), "Off-topic")
    assert [label.chosen_by for label in project.labels().values()] == ["random"]


@pytest.mark.parametrize(
    ("section", "action", "chosen_by"), [("Proposals", "Confirm", "search"), ("Accept several", "Accept", "queue")]
)
def test_several_are_confirmed_in_one_step(open_page, project, section, action, chosen_by):
    app = press(open_page("label", project, section=section), "Tick these")
    app.checkbox[0].uncheck().run()
    press(app, starting(app, action))
    assert [(label.node, label.chosen_by) for label in project.labels().values()] == [
        (TRUTH[id_], chosen_by) for id_ in project.labels()
    ]
    assert len(project.labels()) == 5
    assert not any(box.value for box in app.checkbox)
    press(app, "Undo")
    assert project.labels() == {}


def test_a_search_hit_is_labelled(open_page, project):
    app = open_page("label", project, section="Search")
    app.text_input[0].set_value("lopper").run()
    labelled(app.selectbox, "Label the ticked as").set_value("prune").run()
    app.checkbox[0].check().run()
    press(app, starting(app, "Label as"))
    assert [(TRUTH[id_], label.node) for id_, label in project.labels().items()] == [("prune", "prune")]


@pytest.mark.parametrize(("node", "second"), [("prune", "store"), ("store", None), (OFF_TOPIC, None)])
def test_relabelling_from_search_keeps_a_second_class_that_can_stand(open_page, project, node, second):
    give(project, Label(IDS[0], "water", others=("store",)))
    app = open_page("label", project, section="Search")
    app.text_input[0].set_value(IDS[0]).run()
    labelled(app.selectbox, "Label the ticked as").set_value(node).run()
    app.checkbox[0].check().run()
    press(app, starting(app, "Label as"))
    assert project.labels() == {IDS[0]: Label(IDS[0], node, others=(second,) if second else ())}


def test_the_queue_shows_a_second_class_which_is_kept_or_cleared(open_page, project):
    give(project, *(Label(id_, "water", others=("store",)) for id_ in IDS[:2]))
    apply_edit(project, split_node(project.tree(), "water", [("Drip", ["drip"]), ("Pumps", ["pump"])]))
    app = open_page("label", project)
    press(app, starting(app, "**Drip"))
    labelled(app.selectbox, "Second category (choose it first)").set_value(None).run()
    press(app, starting(app, "**Drip"))
    assert [label.others for label in project.labels().values()] == [("store",), ()]


def test_a_flagged_example_is_changed_in_one_click(open_page, project):
    give(project, *(Label(id_, TRUTH[id_]) for id_ in IDS[:50]), Label(IDS[50], "store"))
    press(open_page("label", project, section="Doubtful labels"), "Change it")
    assert project.labels()[IDS[50]] == Label(IDS[50], "water")


def test_the_list_of_labels_names_classes_without_their_long_paths(open_page, project):
    give(project, Label(IDS[0], "water", others=("store",)), Label(IDS[1], UNSURE))
    labels = open_page("label", project, section="Doubtful labels").dataframe[0].value["Label"]
    assert set(labels) == {"Irrigation + Cold storage", "Unsure"}


def test_the_released_address_of_the_doubtful_labels_opens_them(open_page, project):
    assert "Click one to correct it" in words_on(open_page("label", project, section="Check"))


def test_going_on_without_embeddings_is_asked_once_for_labelling_and_the_map(open_page, monkeypatch):
    def offline(*arguments, **keywords):
        raise EncoderUnavailable("The language model could not be downloaded.")

    monkeypatch.setattr("core.features.space.embed", offline)
    app = press(open_page("label", orchard_project(labelled=False)), "Go on without embeddings")
    assert on_show(press(app, "Off-topic"))
    assert labelled(app.switch_page(str(SOURCE_ROOT / "pages" / "map.py")).run().button, "Find clusters")


def test_a_returned_file_lists_what_it_could_not_use(open_page, project):
    app = open_page("label", project, section="Excel")
    app.file_uploader[0].upload("back.csv", f"id,category\n{IDS[0]},Irrigation\nUS7654321B2,Pruning\n".encode()).run()
    press(app, "Take these labels")
    assert project.labels() == {IDS[0]: Label(IDS[0], "water")}
    assert list(app.table[0].value["Patent"]) == ["US7654321B2"]


def test_a_disagreement_is_listed_and_settled_with_one_button(open_page, project):
    give(project, Label(IDS[0], "harvest"))
    app = open_page("label", project, section="Excel")
    app.file_uploader[0].upload("back.csv", f"Id,Category,Sent as\n{IDS[0]},Growing,\n".encode()).run()
    press(app, "Take these labels")
    assert app.table[0].value.to_dict("records") == [{"Patent": IDS[0], "Mine": "Harvest", "Theirs": "Growing"}]
    assert project.labels()[IDS[0]].node == "harvest"
    assert "1 disagreement settled" in words_on(press(app, "Take theirs"))
    assert project.labels()[IDS[0]].node == "growing"


def test_updating_shows_what_moved_and_stopping_at_a_parent_is_counted(open_page, project):
    train_project(project, WITHOUT_DOWNLOADS)
    app = open_page("label", project)
    app.session_state["stopping"] = True
    labelled(app.run().selectbox, "Confidence needed for a leaf").set_value(95)
    app.session_state["stopping"] = True
    assert "Of the 80 families that the model places" in words_on(app.run())
    assert least_confidence(project) == 0.95

    give(project, *(Label(id_, TRUTH[id_]) for id_ in IDS[:20]))
    assert "the model moved 12 families" in words_on(press(app.run(), "Update the landscape"))
    assert set(app.dataframe[0].value["To"]) == {"Off-topic"}


def test_a_published_run_keeps_its_confidence_and_says_when_the_project_has_moved_on(open_page):
    project = orchard_project(labelled=False)
    run_id = train_project(project, WITHOUT_DOWNLOADS)
    set_least_confidence(project, 0.5)
    publish_run(project, run_id)
    set_least_confidence(project, 0.9)
    run, patents = load_run(project, run_id), {patent.id: patent for patent in project.patents()}
    both = published_landscape(project, patents), landscape_of(project, run, patents)
    assert [landscape.least_confidence for landscape in both] == [0.5, 0.9]

    assert "was published: where the model stops at a parent" in words_on(open_page("landscape", project))
    set_least_confidence(project, 0.5)
    words = words_on(open_page("trends", project))
    assert "Not the latest" not in words
    assert "15 left at a parent, as under 50% sure" in words
    project.add_patents([Patent("XX2000000A1", "Hose", "A drip valve.")])
    assert "Not the latest" in words_on(open_page("trends", project))
    assert "Changed since this run: 1 new patent" in words_on(open_page("landscape", project))


def test_an_undone_answer_is_not_suggested(open_page, project, monkeypatch):
    def suggestions():
        return [button.label for button in app.button if button.label.startswith("**")]

    monkeypatch.setattr(Learner, "refit_in_background", Learner.up_to_date)
    app = open_page("label", project)
    before = suggestions()
    press(press(app, "Off-topic"), "Undo")
    assert suggestions() == before


def test_the_count_of_unsure_families_follows_the_branch(open_page, project):
    give(project, *(Label(next(id_ for id_ in IDS if TRUTH[id_] == node), UNSURE) for node in ("water", "store")))
    app = open_page("label", project)
    app.session_state["queue-order"] = "unsure"
    assert "2 families are marked unsure" in words_on(app.run())
    assert "1 family is marked unsure" in words_on(
        labelled(app.selectbox, "In any category").set_value("harvest").run()
    )


def test_undo_stops_at_work_from_another_page(open_page, project):
    apply_edit(project, describe_node(project.tree(), "water", note="Not rain"))
    undo = labelled(open_page("label", project).button, "Undo")
    assert (undo.disabled, "on the Tree page" in undo.help) == (True, True)


def test_search_says_that_a_number_is_in_an_audit_and_that_a_short_wildcard_is_ignored(open_page, project):
    start_audit(project, train_project(project, WITHOUT_DOWNLOADS), 30, seed=0)
    app, audited = open_page("label", project, section="Search"), min(audited_patent_ids(project))
    assert f"{audited} is in an audit" in words_on(app.text_input[0].set_value(audited).run())
    assert not app.checkbox
    assert "No patent here has the number" in words_on(app.text_input[0].set_value("US7654321B2").run())
    assert "wildcard in “lo*” is ignored" in words_on(app.text_input[0].set_value("saw lo*").run())


@pytest.mark.parametrize(("count", "says_so"), [(10, False), (12, True)])
def test_doubtful_labels_say_when_only_some_are_shown(open_page, project, monkeypatch, count, says_so):
    def doubting(labelling, *_):
        return [Suspect(row, label, ROOT, "water", "pick", 0.9, 0.89) for row, label in labelling.labels.items()]

    monkeypatch.setattr("core.services.label.find_suspects", doubting)
    give(project, *(Label(id_, "water") for id_ in IDS[:count]))
    app = open_page("label", project, section="Doubtful labels")
    assert f"{count} examples look mislabelled" in words_on(app)
    assert ("The 10 most doubtful are shown" in words_on(app)) == says_so
    assert [button.label for button in app.button].count("Keep it") == 10


def test_the_queue_does_not_overwrite_an_answer_from_another_tab(open_page, project):
    first, second = open_page("label", project), open_page("label", project)
    patent_id = on_show(second)
    labelled(first.selectbox, "Another category").set_value("water").run()
    assert f"Another tab has just changed the label of {patent_id}" in toasts(press(second, "Off-topic"))
    assert project.labels() == {patent_id: Label(patent_id, "water", chosen_by="queue")}


def test_a_stale_list_stores_nothing(open_page, project):
    app = press(open_page("label", project, section="Accept several"), "Tick these")
    give(project, newer := Label(on_show(app), OFF_TOPIC))
    assert "was not saved" in toasts(press(app, "Accept the suggestions"))
    assert list(project.labels().values()) == [newer]


@pytest.mark.usefixtures("open_page")
def test_a_stale_form_is_refused_and_then_shows_the_newer_label(project):
    def page(folder, patent_id):
        from core.storage.project import Project
        from tests.analysis.labelling.states import state_of
        from ui.label.widgets import correction_form

        labelling = state_of(Project(folder))
        correction_form(Project(folder), labelling, labelling.row_of(patent_id))

    give(project, Label(IDS[0], "water"))
    app = AppTest.from_function(page, args=(project.folder, IDS[0]), default_timeout=90).run()
    give(project, Label(IDS[0], "store"))
    app.selectbox[0].set_value("prune")
    assert "was not saved" in toasts(press(app, "Save the label"))
    assert app.selectbox[0].value == project.labels()[IDS[0]].node == "store"
    app.selectbox[0].set_value("prune")
    press(app, "Save the label")
    assert project.labels()[IDS[0]].node == "prune"


def test_a_table_that_does_not_say_what_it_saw_overwrites_no_label(open_page, project):
    give(project, Label(IDS[0], "harvest"))
    app = open_page("label", project, section="Excel")
    app.file_uploader[0].upload("old.csv", f"Id,Category\n{IDS[0]},Growing\n{IDS[1]},Growing\n".encode()).run()
    press(app, "Take these labels")
    assert [label.node for label in project.labels().values()] == ["harvest", "growing"]
    assert app.table[0].value.to_dict("records") == [{"Patent": IDS[0], "Mine": "Harvest", "Theirs": "Growing"}]


def test_a_search_goes_on_showing_what_was_labelled(open_page, project):
    app = open_page("label", project, section="Search")
    app.text_input[0].set_value(IDS[0]).run()
    labelled(app.selectbox, "Label the ticked as").set_value("prune").run()
    app.checkbox[0].check().run()
    assert "Labelled Growing > Pruning" in words_on(press(app, starting(app, "Label as")))
    assert [box.value for box in app.checkbox] == [False]
    press(app, "Show others").text_input[0].set_value("lopper").run()
    assert on_show(app.text_input[0].set_value(IDS[0]).run()) == IDS[0]


def test_families_that_are_not_sorted_are_labelled_and_audited(open_page, project, monkeypatch):
    def abstaining(model, corpus, rows, *others):
        return predict(model, corpus, rows, *others) * [[bool(corpus.patents[row].title)] for row in rows]

    predict = InstantModel.predict_proba
    monkeypatch.setattr(InstantModel, "predict_proba", abstaining)
    project.add_patents([Patent(f"ZZ{number}A1") for number in range(1000, 1100)])
    app = open_page("label", project, section="Accept several")
    for _ in range(0, len(IDS), 6):
        press(press(app, "Tick these"), "Accept the suggestions")
    assert set(project.labels()) == set(IDS)
    app = open_page("label", project)
    assert "there is no suggestion" in words_on(app)
    labelled(app.selectbox, "Another category").set_value("water").run()
    assert len(project.labels()) == len(IDS) + 1

    start_audit(project, train_project(project, WITHOUT_DOWNLOADS), 30, seed=0)
    check(project, 30, lambda _: "pick")
    app = open_page("quality", project)
    app.session_state["quality-section"] = "Counts"
    counts = app.run().dataframe[0].value.set_index("Category")
    assert app.metric[0].value == "0%"
    assert counts.loc["Not sorted", "In the landscape"] == 69
    assert counts.loc["Harvest > Picking", "Corrected"] >= 99


def test_patents_without_text_can_be_labelled_before_any_model_can_learn(open_page):
    project = create_project("Bare")
    project.add_patents(replace(patent, title="", abstract="") for patent in orchard()[0])
    load_tree(project, TREE_OF_TOOLS)
    choose_recipe(project, WITHOUT_DOWNLOADS)
    app = open_page("label", project)
    assert "No suggestions yet" in app.info[0].value
    press(app, "Update the landscape")
    assert "label a few patents" in app.error[0].value
    press(app, "Unsure")
    assert [label.node for label in project.labels().values()] == [UNSURE]
