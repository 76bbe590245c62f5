"""`liftdb check`: were the last promises kept, and are the scores fresh?"""

import datetime

import pandas as pd

from liftdb.sql import InputError, listing
from liftdb.store.store import Store


def check(store: Store, as_of: str | None) -> pd.DataFrame:
    try:
        today = datetime.date.fromisoformat(str(as_of)) if as_of else datetime.datetime.now(datetime.UTC).date()
    except ValueError:
        raise InputError(f"--as-of takes a date like 2025-06-03, not {as_of!r}.") from None
    with store.read() as session:
        if not session.value("store/is_warehouse") or session.value("store/current_version") is None:
            raise InputError("No lift scores are published in this warehouse. Run `liftdb scores refresh` first.")
        month, checked, stale_after, data_through = session.rows("scores/status")[0]
        health = session.frame("scores/health", month=checked or month)
        lists = [name for (name,) in session.rows("scores/contacted", month=checked)]
        excluded = checked and f"{checked:%Y-%m}" in (session.setting("excluded_months") or [])
    alerts = {}
    broken = health[health["Verdict"] == "broken"]
    if len(broken) and not excluded:
        names = [
            category if market == "all" else f"{category} in {market}"
            for market, category in zip(broken["Market"], broken["CategoryCode"], strict=True)
        ]
        alerts["broken"] = f"The promise of {checked:%Y-%m} was broken for {listing(names)}. See LiftChecks."
        if lists:
            alerts["broken"] += f" A campaign that works moves the lift too, and {listing(lists)} ran that month."
    if today > stale_after:
        alerts["stale"] = (
            f"The scores are stale: they are for {month:%Y-%m}, from data through {data_through}, "
            f"and new ones were due by {stale_after}."
        )
    health.attrs["alerts"] = alerts
    return health
