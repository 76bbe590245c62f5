"""How large and how quick is the report of a very large shop? docs/report.md has the figures.

python benchmarks/report_size.py [DB]

Nothing is trained. One small segment is scored and checked, and its rows are copied into 500 categories, 50 markets and
36 months, each figure moved at random so that the copies do not compress. A DB that exists is reported as it is.
The peer is the report of that one segment.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from playwright.sync_api import Browser, sync_playwright
from scipy.special import expit

import liftdb

CATEGORIES, MARKETS, MONTHS = 500, 50, 36
CUSTOMERS_PER_MARKET, CUSTOMERS_IN_THE_PATTERN = 250, 5000
MONTHS_WITH_CURVES = 3  # The page reads only the last two, and all 36 would take 100 million rows.
VISITS = 3
CHECKED, CURRENT = "date '2025-11-01'", "date '2025-12-01'"


def score_one_segment(path: Path) -> None:
    rng = np.random.default_rng(0)
    index = [["2025-09", "2025-10", "2025-11", "2025-12"], range(CUSTOMERS_IN_THE_PATTERN)]
    rows = pd.MultiIndex.from_product(index, names=["Month", "CustomerId"]).to_frame(index=False)
    rows = rows.assign(CategoryCode="pattern", RawScore=rng.normal(0, 1.3, len(rows)))
    converted = rng.random(len(rows)) < expit(rows.RawScore - 3)
    liftdb.connect(path).scores.standardize(rows.assign(Outcome=np.where(rows.Month < "2025-12", converted, np.nan)))


def copy_the_segment(path: Path) -> None:
    con = duckdb.connect(path)
    con.execute(f"""
        create temp table places as
        select (c * {MARKETS} + m)::integer as to_segment, 'Market ' || m as to_market,
            'Category number ' || c as to_category, m
        from range({CATEGORIES}) t(c), range({MARKETS}) u(m)
    """)

    def spread(table: str, ages: range, which: str = "true") -> None:
        """Copy the rows of the current month to age 0, and those of the checked month to each greater age."""
        types = dict(con.sql(f"select column_name, column_type from (describe _liftdb.{table})").fetchall())
        moved = {name: f"{name} * (0.9 + random() / 10)" for name, kind in types.items() if kind == "DOUBLE"}
        moved.pop("min_lift_score", None)
        moved |= {"segment": "to_segment", "market": "to_market", "category": "to_category"}
        moved |= {"period": f"{CURRENT} - to_months(age::integer)", "customer_id": "m || '-' || customer_id"}
        columns = ", ".join(f"{moved.get(name, name)} as {name}" for name in types)
        copies = "(select 1)" if table == "score_periods" else "places"
        con.execute(f"create or replace temp table pattern as from _liftdb.{table} where {which}")
        con.execute(f"truncate _liftdb.{table}")
        con.execute(f"""
            insert into _liftdb.{table} select {columns} from {copies}, (
                from pattern join range({ages.start}, {ages.stop}) t(age) on period = if(age = 0, {CURRENT}, {CHECKED})
            )
        """)

    for table in ("score_periods", "segments", "segment_health", "lift_checks"):
        spread(table, range(MONTHS))
    for table in ("curves", "score_bands"):
        spread(table, range(MONTHS_WITH_CURVES))
    spread("scores", range(1), f"rank % {CUSTOMERS_IN_THE_PATTERN // CUSTOMERS_PER_MARKET} = 1")
    con.close()


def measure(path: Path, browser: Browser) -> pd.Series:
    """Return the size of a warehouse's report, and the least time that each step took."""
    start = time.perf_counter()
    [(report, size)] = liftdb.connect(path).report().values
    figures = {"MB": size / 1e6, "seconds to write": time.perf_counter() - start}
    steps = {
        "seconds to open": lambda page: page.goto(Path(report).as_uri()),
        "seconds to choose another list": lambda page: page.select_option("#sizing select[name=Rung]", index=0),
        "seconds to choose another check": lambda page: page.select_option("#scores select[name=Month]", "2025-12"),
    }
    for _ in range(VISITS):
        with browser.new_context(offline=True) as context:
            page = context.new_page()
            for name, step in steps.items():
                start = time.perf_counter()
                step(page)
                page.wait_for_selector("main[aria-busy=false]")
                figures[name] = min(time.perf_counter() - start, figures.get(name, np.inf))
            left_out = page.locator(".left-out").all_inner_texts()
    print(*left_out, sep="\n")
    return pd.Series(figures)


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    small = Path(scratch) / "small.duckdb"
    large = Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/large.duckdb").absolute()
    score_one_segment(small)
    liftdb.connect(small).report()  # The first one pays for the imports.
    if not large.exists():
        copy_the_segment(shutil.copy(small, large))
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    table = pd.DataFrame({"one segment": measure(small, browser), "large shop": measure(large, browser)})
    print(table.assign(ratio=table["large shop"] / table["one segment"]).round(2))
