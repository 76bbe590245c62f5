"""What holds for any day and any `top N`."""

import datetime
import math

import duckdb
from hypothesis import given, settings
from hypothesis import strategies as st

from liftdb.dialect.top import rewrite_top
from liftdb.terms.periods import DAY, Period

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)
DAYS = st.dates(datetime.date(1950, 1, 1), datetime.date(2100, 1, 1))
CON = duckdb.connect()


@SEEDED
@given(DAYS, st.sampled_from(["week", "month", "quarter"]), st.integers(-200, 200))
def test_periods_tile_the_calendar_as_duckdb_does(day, every, steps):
    period = Period.holding(day, every)
    assert period.first_day == CON.execute("select date_trunc(?, ?)::date", [every, day]).fetchone()[0]
    assert period.first_day <= day <= period.last_day == period.next.first_day - DAY
    assert period.shift(steps).shift(-steps) == Period.parse(period.label, "--period", every) == period


@SEEDED
@given(st.lists(st.integers(0, 5), max_size=12), st.integers(0, 100), st.booleans(), st.booleans())
def test_top_takes_what_sorting_would(values, count, is_percent, with_ties):
    ranked = sorted(values, reverse=True)
    expected = ranked[: math.ceil(count * len(values) / 100) if is_percent else count % 8]
    if with_ties and expected:
        expected = [value for value in ranked if value >= expected[-1]]
    top = (f"{count} percent" if is_percent else str(count % 8)) + (" with ties" if with_ties else "")
    query = f"select top {top} x from (select unnest({values}::integer[]) as x) order by x desc"
    assert [x for (x,) in CON.execute(rewrite_top(query)).fetchall()] == expected
