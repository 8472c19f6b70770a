from pptx import Presentation

from core.domain.tree import Tree
from core.exports.outline import outline_of
from core.services.deck import deck_of
from core.services.report import save
from core.services.train import train_project
from core.storage.library import PRESENTED_PROJECT_VARIABLE, list_projects
from core.storage.publishing import publish_run
from tests.analysis.sorted_by_hand import FACETED_FIELD, faceted_by_hand, families, project_by_hand, project_of
from tests.exports.reported import chart_named, page_of, rows_of, sheets_of, slides_of, words_of, written
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project
from tests.orchard.facets import faceted_project
from tests.pages.screen import chart, labelled, press, words_on
from ui import report


def stacks_of(slides):
    """The chart by year, without the unnamed series that carries its totals."""
    return {
        s.name: list(s.values) for s in chart_named(slides, "New patent families").plots[0].series if s.name.strip()
    }


def test_a_report_has_the_numbers_on_screen_under_the_same_filters(open_page, monkeypatch):
    project, offered = orchard_project(), []
    train_project(project, WITHOUT_DOWNLOADS)
    address = {"years": "2012-2019", "owner": ["Medlar AB", "Pomona Works"]}
    monkeypatch.setattr(report, "download_cards", offered.append)
    assert "2012–2019; owned by Medlar AB or Pomona Works" in words_on(open_page("report", project, **address))
    slides, (_, data) = slides_of(offered[-1]), page_of(offered[-1])

    rings, ours = (
        chart(open_page("landscape", project, **address))["data"][0],
        data["facets"][0]["sunbursts"]["Branches"]["data"][0],
    )
    assert (ours["ids"], ours["values"]) == (rings["ids"], rings["values"])
    assert 0 < rings["values"][0] < 64
    stacks = {bars["name"]: bars["y"] for bars in chart(open_page("trends", project, **address))["data"]}
    assert stacks_of(slides) == stacks
    totals = [int(text) for text in chart(open_page("competitors", project, **address))["data"][-1]["text"]]
    assert list(chart_named(slides, "Patent families of the largest").plots[0].series[0].values) == totals


def test_screen_and_reports_agree_on_a_tree_of_more_than_twelve_categories(open_page, monkeypatch):
    tree, offered = Tree.from_paths([(f"Branch {n % 2}", f"Class {n}") for n in range(20)]), []
    leaves = [tree.find((f"Branch {n % 2}", f"Class {n}")) for n in range(20)]
    # Quince leads in the five smallest classes, and has nothing in the other fifteen.
    rows = [
        row for n, leaf in enumerate(leaves) for row in families(5 + n, leaf, "Pomona" if n > 4 else "Quince", 2020)
    ]
    project = project_by_hand(rows, tree=tree)
    address = {"client": "Quince", "peer": "Pomona", "level": "2"}
    monkeypatch.setattr(report, "download_cards", offered.append)
    open_page("report", project, **address)
    slides, (page, data) = slides_of(offered[-1]), page_of(offered[-1])
    screen = open_page("competitors", project, view="Client against peers", **address)

    assert "Patent landscape for Quince" in words_of(slides[0])
    for words in (words_on(screen), "\n".join(map(words_of, slides)), page.text_content()):
        for fact in ("Strengths: 5", "Gaps: 15", "Quince has its widest gap in Class 19: no family, against 24"):
            assert fact in words
    expected = {f"Class {n} ({'gap' if n > 4 else 'strength'})": 0 if n > 4 else 5 + n for n in range(20)}
    for figure in (chart(screen), data["charts"]["peers"]):
        assert dict(zip(figure["layout"]["yaxis"]["ticktext"], figure["data"][0]["x"], strict=True)) == expected
    plots = [
        s.chart.plots[0] for slide in slides for s in slide.shapes if s.name.startswith("Patent families of Quince")
    ]
    assert {name: n for p in plots for name, n in zip(p.categories, p.series[0].values, strict=True)} == expected
    peers = rows_of(sheets_of(written(offered[-1], ".xlsx"))["Peers"])
    assert {f"{name} ({row['Verdict']})": row["Client"] for name, row in peers.items()} == expected
    assert sum(map(sum, stacks_of(slides).values())) == len(rows)


def test_a_view_goes_from_the_screen_into_the_deck_and_is_edited_there(open_page, monkeypatch):
    project, offered = project_by_hand(), []
    monkeypatch.setattr(report, "download_cards", offered.append)
    app = press(open_page("competitors", project, years="2020-2023"), "Add to deck")
    assert labelled(app.button, "In the deck").disabled
    (key,) = deck_of(project).added

    app = open_page("report", project, owner="Medlar AB")
    app.button(f"open-{key}").click().run()
    labelled(app.text_area, "Title (follows the data)").set_value("Pomona *came* late").run()
    labelled(app.text_area, "Commentary").set_value("Watch it.").run()
    labelled(app.selectbox, "Move after").set_value("cover").run()
    app.checkbox("include-owners-True").uncheck().run()
    slides = list(map(words_of, slides_of(offered[-1])))
    assert all(words in slides[1] for words in ("Pomona *came* late", "Watch it.", "2020–2023"))
    assert "owned by Medlar" not in slides[1]
    assert "owned by Medlar" in slides[2]
    assert sum("largest owners" in slide for slide in slides) == 1

    press(app, "Remove")
    assert not deck_of(project).added
    press(app, "Undo")
    assert deck_of(project).wording[key].commentary == "Watch it."


def test_the_sunburst_and_the_matrix_are_added_as_they_are_shown(open_page, monkeypatch):
    project, offered = project_of(faceted_by_hand(FACETED_FIELD)), []
    monkeypatch.setattr(report, "download_cards", offered.append)
    press(open_page("landscape", project, colour="Owner", share="Pomona", node="harvest"), "Add to deck")
    press(open_page("matrix", project, cells="Growth", level="1"), "Add to deck")
    app = open_page("report", project)
    assert not app.button(f"open-{next(iter(deck_of(project).added))}").click().run().exception
    rings, matrix = sorted((it for it in outline_of(offered[-1]) if it.added), key=lambda it: bool(it.matrix))
    assert rings.colouring.values["harvest"] == 30 / 35
    assert (matrix.kind, set(matrix.matrix.across.breakdown.names)) == ("pair-growth", {"growing", "harvest"})
    assert any("Pomona" in it and "Filtered: Tool > Harvest" in it for it in map(words_of, slides_of(offered[-1])))


def test_the_map_is_added_with_its_filters_and_reaches_the_command_too(open_page, monkeypatch, tmp_path):
    project, offered = orchard_project(), []
    train_project(project, WITHOUT_DOWNLOADS)
    monkeypatch.setattr(report, "download_cards", offered.append)
    press(open_page("map", project, branch="harvest"), "Add to deck")
    app = open_page("report", project)
    assert not app.button(f"open-{next(iter(deck_of(project).added))}").click().run().exception
    save(project.name, tmp_path / "deck.pptx")
    maps = [
        [(it.name, it.values) for it in chart_named(slides, "Patent families by similarity").plots[0].series]
        for slides in (slides_of(offered[-1]), Presentation(tmp_path / "deck.pptx").slides)
    ]
    assert maps[0] == maps[1]
    tree, counts = project.tree(), offered[-1].landscape.counts
    dots = {name: len(values) for name, values in maps[0] if len(values) > 1}
    assert dots == {tree.name(leaf): counts[leaf] for leaf in tree.leaves("harvest")}


def test_a_presentation_offers_the_deck_but_no_edit_and_no_checklist(open_page, monkeypatch):
    publish_run(project := project_by_hand(), 1)
    assert "not audited" in words_on(open_page("report", project))
    monkeypatch.setenv(PRESENTED_PROJECT_VARIABLE, project.id)
    app = open_page("report")
    assert "not audited" not in words_on(app)
    assert (len(app.text_area), len(app.checkbox), len(app.file_uploader)) == (0, 0, 0)
    assert labelled(app.download_button, "Download the slides")
    assert "Add to deck" not in [button.label for button in open_page("trends").button]


def test_the_report_page_links_to_training_until_there_is_a_run(open_page):
    assert "have not been sorted yet" in words_on(open_page("report", orchard_project()))


def test_a_damaged_project_file_is_refused_on_the_projects_page(open_page):
    app = open_page("projects")
    app.file_uploader[0].upload("theirs.grove", b"PK not a project").run()
    assert "This file is damaged" in words_on(press(app, "Open this project"))
    assert list_projects() == []


def test_a_report_covers_the_facets_that_are_ticked_at_their_levels(open_page, monkeypatch):
    project, offered = faceted_project(), []
    train_project(project, WITHOUT_DOWNLOADS)
    monkeypatch.setattr(report, "download_cards", offered.append)
    app = open_page("report", project)
    assert [matrix.name for matrix in offered[-1].matrices] == ["Tool by Fruit"]
    app.checkbox("report-tool").uncheck()
    app.selectbox("report-level-fruit").set_value(1).run()
    assert [(chapter.name, chapter.view.level) for chapter in offered[-1].chapters] == [("Fruit", 1)]
