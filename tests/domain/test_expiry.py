from datetime import date

import pytest

from core.domain.expiry import export_day, family_expiry, is_past_any_term, term_end
from core.domain.patents import Patent


def filed(number, day, **fields):
    return Patent(number, filing_date=day, **fields)


@pytest.mark.parametrize(
    ("patent", "year"),
    [
        (filed("EP3000001B1", "2015-03-01", priority_date="2014-03-02"), 2035),
        (filed("US10000001B2", "2018-01-25", priority_date="2007-04-26"), 2028),  # a continuation
        (filed("WO2016000001A1", "2015-06-01"), 2035),
        (filed("CN205000001U", "2015-06-01"), 2025),
        (filed("USD800001S", "2015-05-12", publication_date="2017-10-17"), 2031),
        (filed("USD800002S", "2015-05-13", publication_date="2017-10-17"), 2032),
        (filed("CN306000001S", "2021-05-31"), 2031),
        (filed("CN307000001S", "2021-06-01"), 2036),
        (Patent("own-17", priority_date="2010"), 2030),
        (Patent("US7000001B2", publication_date="2006-02-14"), None),
    ],
)
def test_the_term_follows_the_kind(patent, year):
    assert term_end(patent) == year


def test_a_family_lasts_as_long_as_its_last_live_member():
    model, patent = filed("CN205000001U", "2015-06-01"), filed("CN105000001B", "2015-06-01", legal_status="dead")
    pct = filed("WO2016000001A1", "2016-05-01")
    assert family_expiry([model, patent], None) == (2025, False)
    assert family_expiry([model, pct], None) == (2025, False)
    assert family_expiry([patent, pct], None) == (2036, False)
    assert family_expiry([Patent("US7000001B2")], None) is None


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("Estimated Expiration Date", "2037-02-11", (2037, True)),
        ("Expected expiry dates", "2036-01-05\n2038-07-01", (2038, True)),
        ("Expiry", "11/02/37", (2037, True)),
        ("预估到期日", "2037年2月11日", (2037, True)),
        ("Estimated Remaining Life", "6194 Days , (16 Years, 11 Months)", (2037, True)),
        ("Estimated Remaining Life", "NA", (2035, False)),
        ("Licence expiry", "2027-01-01", (2035, False)),
    ],
)
def test_the_databases_own_figure_goes_first(heading, cell, expected):
    patent = filed("US9000001B2", "2015-06-01", columns={heading: cell})
    assert family_expiry([patent], date(2020, 5, 1)) == expected


def test_remaining_life_counts_from_the_day_that_unadjusted_terms_point_to():
    lives = [("2000-05-11", 10), ("2000-05-21", 20), ("2000-05-31", 30), ("2000-05-31", 400)]
    patents = [filed("US7000001B2", day, columns={"Remaining life": f"{left} days"}) for day, left in lives]
    assert export_day(patents, "2012-01-03") == date(2020, 5, 1)
    assert export_day(patents[2:], "2012-01-03") == date(2012, 1, 3)


@pytest.mark.parametrize(
    ("patent", "last_year"),
    [
        (filed("US4000001A", "1985-06-20", priority_date="1981-05-22"), 2007),  # a continuation
        (filed("US4000002A", "1984-01-13", priority_date="1983-01-14"), 2009),
        (filed("US4000003A", "1985-05-28", priority_date="1985-05-28"), 2010),
        (filed("US7000004B2", "1998-01-05", priority_date="1981-05-22", publication_date="2006-02-14"), 2023),
        (filed("US7000005B2", "2001-01-05"), 2031),
        (Patent("EP0000006B1", priority_date="1983"), 2009),
    ],
)
def test_the_longest_term_runs_from_the_filing_of_the_parent(patent, last_year):
    assert [is_past_any_term([patent], year) for year in (last_year, last_year + 1)] == [False, True]
