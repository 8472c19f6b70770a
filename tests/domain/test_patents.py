from core.domain.patents import Patent


def test_a_scrape_fills_gaps_and_leaves_what_the_user_gave():
    filled = Patent("US1", title="Mine").filled_from(Patent("US1", title="Theirs", abstract="Text"), "scraped")
    assert (filled.title, filled.abstract, filled.origins) == ("Mine", "Text", {"abstract": "scraped"})


def test_a_later_import_replaces_a_scraped_value():
    scraped = Patent("US1", abstract="Scraped", origins={"abstract": "scraped"})
    assert scraped.filled_from(Patent("US1", abstract="Mine")) == Patent("US1", abstract="Mine")


def test_zero_citations_is_a_known_value():
    assert Patent("US1", times_cited=0).filled_from(Patent("US1", times_cited=5)).times_cited == 0


def test_the_year_is_that_of_the_earliest_date():
    assert Patent("US1", priority_date="2019-12-01", filing_date="2020", publication_date="2021-06-03").year == 2019
    assert Patent("US1").year is None
