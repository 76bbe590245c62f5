"""The demo's shop tells the same story on any day. Its experiment does not depend on the date."""

import datetime

import pytest
import shops

from liftdb.demo.build import build_shop
from liftdb.demo.shop import simulate_shop

SMALL_SHOP = simulate_shop(1500, categories=2)
# Twelve months, with a leap day, first days and last days.
DAYS = ["2024-02-29", "2024-03-01", "2024-04-30", "2024-05-02", "2024-06-15", "2024-07-31"]
DAYS += ["2025-08-01", "2025-09-09", "2025-10-20", "2025-11-03", "2025-12-31", "2027-01-02"]


@pytest.mark.full
@pytest.mark.parametrize("day", DAYS)
def test_the_story_is_the_same_in_every_month(day, db, tmp_path, monkeypatch):
    monkeypatch.setattr("liftdb.store.clock.now", lambda: datetime.datetime.fromisoformat(day))
    monkeypatch.setattr("liftdb.demo.build.CHECKED_MONTHS", 1)
    with shops.held(db, tmp_path) as demo:
        build_shop(demo, SMALL_SHOP)
        assert demo.sql("select Finding, Note from ListResults").values.tolist() == [["raised conversions", None]]
        assert demo.sql("from OfferEffects where Offer = 'Coupon' and Kind = 'all'")["Finding"][0] == "raises buying"
        assert demo.sql("from ScoreHealth where Verdict = 'broken'").empty
        assert f"{demo.sql('from CustomerValue')['Period'].max():%Y-%m}" == day[:7]
