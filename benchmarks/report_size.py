"""How large and how quick is the report of a very large shop? docs/report.md has the figures.

python benchmarks/report_size.py [DB]

Nothing is trained. One small segment is scored and checked, and its rows are copied into 500 categories, 50 markets and
36 months, each figure moved at random so that the copies do not compress. A DB that exists is reported as it is.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from scipy.special import expit

import liftdb

CATEGORIES, MARKETS, MONTHS = 500, 50, 36
CUSTOMERS_PER_MARKET, CUSTOMERS_IN_THE_PATTERN = 250, 5000
MONTHS_WITH_CURVES = 3  # The page reads only the last two, and all 36 would take 100 million rows.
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


def time_the_page(page_path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        steps = {
            "open the page": lambda: page.goto(page_path.as_uri()),
            "choose another list": lambda: page.select_option("#sizing select[name=CategoryCode]", index=1),
            "choose another check": lambda: page.select_option("#scores select[name=Market]", index=1),
        }
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            page.wait_for_selector("main[aria-busy=false]")
            print(f"{time.perf_counter() - start:.2f} s to {name}")
        print(*page.locator(".left-out").all_inner_texts(), sep="\n")


with tempfile.TemporaryDirectory() as scratch:
    path = Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/large.duckdb").absolute()
    if not path.exists():
        score_one_segment(path)
        copy_the_segment(path)
    start, cpu = time.perf_counter(), time.process_time()
    [(report, size)] = liftdb.connect(path).report().values
    print(
        f"{size / 1e6:.1f} MB, written in {time.perf_counter() - start:.0f} s ({time.process_time() - cpu:.0f} of CPU)"
    )
    time_the_page(Path(report))
