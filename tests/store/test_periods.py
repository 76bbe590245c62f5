import datetime

import pytest

from liftdb import InputError
from liftdb.terms.periods import Period


@pytest.mark.parametrize(
    ("every", "name", "last_day", "following", "year_before"),
    [
        ("week", "the week of 2024-12-30", "2025-01-05", "2025-01-06", "2024-01-01"),
        ("month", "2024-12", "2024-12-31", "2025-01", "2023-12"),
        ("quarter", "2024-Q4", "2024-12-31", "2025-Q1", "2023-Q4"),
    ],
)
def test_the_period_that_holds_new_years_eve(every, name, last_day, following, year_before):
    period = Period.holding(datetime.date(2024, 12, 31), every)
    assert (str(period), str(period.last_day)) == (name, last_day)
    assert (period.next.label, period.year_before.label) == (following, year_before)
    assert period.next.previous == period == Period.parse(period.label, "--period", every)


def test_a_month_stands_for_every_week_that_it_overlaps():
    weeks = Period.parse_all("2024-02", "--end", "week", "monday")
    assert (weeks[0].label, weeks[-1].label, len(weeks)) == ("2024-01-29", "2024-02-26", 5)


@pytest.mark.parametrize("text", ["June", "2024-13", "2024-02-30", "2024-Q5", ""])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InputError, match="--month takes a date"):
        Period.parse(text, "--month")
