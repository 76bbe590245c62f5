"""The steps of a refresh that touch every customer, run by the warehouse's own DuckDB.

Each step leaves only a sample or counts for the rest of the refresh, in the `_scratch` database.
"""

import contextlib
import logging
from collections.abc import Iterator

import pyarrow as pa

from liftdb.scores.months import Feed, Month
from liftdb.scores.published import note_parquet, parquet_of
from liftdb.scores.setup import Setup, named_source, open_inputs
from liftdb.sql import InputError, listing, literal, render
from liftdb.store.session import Session
from liftdb.store.sources import Source

log = logging.getLogger(__name__)
BATCH_ROWS = 3_000_000  # Categories are ranked a few at a time, so that the sort seldom spills.
BULK_SETTINGS = {
    # DuckDB takes customers times categories for the smaller side of their join with the purchases, and would hold it.
    "disabled_optimizers": "build_side_probe_side",
    "disabled_compression_methods": "dictionary",  # Trying it on customer ids doubles the time to store them.
}


class Engine:
    def __init__(self, session: Session, setup: Setup, rows: Source | None = None) -> None:
        self.session, self.setup = session, setup
        self.prepared: Month | None = None
        self.sizes: dict[str, int] = {}  # The most rows that each category has in the prepared month.
        self.open(rows)
        calendar = session.rows(f"{setup.templates}/calendar")
        self.feeds = {month: Feed(*feed) for month, *feed, is_stray in calendar if not is_stray}
        if strays := [str(month)[:7] for month, *_, is_stray in calendar if is_stray]:
            log.warning(
                "A few purchases are dated %s, apart from all the rest. Are those dates mistyped?", listing(strays)
            )
        if not self.feeds:
            raise InputError(f"{setup.source or 'The table'} has no usable rows.")

    def open(self, rows: Source | None) -> None:
        open_inputs(self.session, self.setup, rows)
        if self.setup.customers:
            customers = named_source(self.session, self.setup.customers)
            customers.require_ids(self.session, customers.column(str(self.setup.customers_id)), allow_missing=True)
        if self.setup.kind == "transactions":
            self.keep("days", render("scores/transactions/days"))
            return
        for month, categories, share in self.session.rows("scores/monthly/waiting"):
            log.warning(
                "In %s, only %.0f%% of the rows of %s have an Outcome, so those are neither checked nor learned from. "
                "Write 0 for customers who did not convert.", f"{month:%Y-%m}", 100 * share, listing(categories)
            )  # fmt: skip

    def prepare(self, month: Month) -> None:
        """Step 4: assemble the candidates for a month, from the data before it."""
        if month == self.prepared:
            return
        about = {"setup": self.setup, "cutoff": month}
        if self.setup.kind == "transactions":
            self.total_features(month)
            history_days = (month - self.feeds[min(self.feeds)].first_day).days
            self.session.run("scores/transactions/categories", **about, history_days=history_days)
        self.define_candidates(month)
        self.sizes, self.prepared = dict(self.session.rows(f"{self.setup.templates}/sizes")), month

    def total_features(self, month: Month) -> None:
        self.session.run("scores/transactions/features", setup=self.setup, cutoff=month)
        self.keep("totals", render("scores/transactions/totals"))

    def define_candidates(self, month: Month) -> None:
        self.session.run(f"{self.setup.templates}/candidates", setup=self.setup, cutoff=month)

    def sample(self, month: Month, converters: int, others: int) -> pa.Table:
        """Return up to about so many labelled rows of each class."""
        self.prepare(month)
        self.find_outcomes(month)
        found = self.session.value("scores/count_converters", categories=list(self.sizes))
        return self.session.arrow("scores/sample", **self.sampling(month, converters / max(found, 1), others))

    def sampling(self, month: Month, converter_rate: float, others: int) -> dict[str, object]:
        return {
            "month": month,
            "seed": self.setup.seed,
            "categories": list(self.sizes),
            "customers": "_scratch.customer_features" if self.setup.kind == "transactions" else "_liftdb_candidates",
            "converter_rate": min(converter_rate, 1.0),
            "other_rate": min(others / max(sum(self.sizes.values()), 1), 1.0),
        }

    def rehearse(self, month: Month, model: str) -> None:
        """Score a past month without publishing it, and tally the ranking against what happened."""
        self.prepare(month)
        self.find_outcomes(month)
        about = {"segments": "_scratch.segments", "lift_scores": False}
        with self.in_bulk():
            self.keep("tallies", *(render("scores/tally", rows=rows, **about) for rows in self.ranked(model)))
        self.keep("counting", render("scores/counting", rows="from _liftdb_candidates", **about))

    def score(self, month: Month, model: str | None, **standardizing: object) -> None:
        """Steps 5 and 6: store the month's scores."""
        self.prepare(month)
        with self.in_bulk():
            for rows in self.ranked(model):
                standardized = render("scores/standardize", rows=rows, month=month, **standardizing)
                self.session.con.execute(f"insert into _liftdb.scores by name {standardized}")
        self.keep("sizes", render("scores/sizes", rows=self.stored(month)))

    def tally(self, month: Month) -> None:
        """Step 1: record a published month's outcomes, and tally its scores against them."""
        self.find_outcomes(month)
        all_known = self.setup.kind == "transactions"
        with self.in_bulk():
            self.session.run("scores/save_outcomes", month=month, all_known=all_known, keep=True)
        note_parquet(self.session, month, outcomes=None)
        about = {"rows": self.stored(month), "segments": checked_segments(month), "lift_scores": True}
        self.keep("tallies", render("scores/tally", **about))
        self.keep("counting", render("scores/counting", **about))

    def keep_current(self, customer_columns: list[str]) -> None:
        """Keep the prepared month's features, and the customers' own columns as they are now."""
        if self.setup.kind == "transactions":
            with self.in_bulk():
                self.session.run("scores/keep_features")
        customers = render("scores/customers", setup=self.setup, columns=customer_columns)
        self.session.con.execute(f"create or replace table _liftdb.customers as {customers}")

    def stored(self, month: Month) -> str:
        return render("scores/stored", month=month, files=parquet_of(self.session, month))

    def find_outcomes(self, month: Month) -> None:
        self.session.run(f"{self.setup.templates}/outcomes", setup=self.setup, month=month)

    def ranked(self, model: str | None) -> Iterator[str]:
        """Yield the query that scores and ranks each batch of categories."""
        batches: list[list[str]] = [[]]
        for category, size in self.sizes.items():
            if batches[-1] and size + sum(map(self.sizes.__getitem__, batches[-1])) > BATCH_ROWS:
                batches.append([])
            batches[-1].append(category)
        for categories in batches:
            yield render("scores/rank", rows=render("scores/raw_scores", model=model, categories=categories))

    def in_bulk(self) -> contextlib.AbstractContextManager[None]:
        """Tune DuckDB for a row per customer and category. What a script disabled stays disabled."""
        disabled = {name: f"{self.session.option(name)},{value}" for name, value in BULK_SETTINGS.items()}
        return self.session.options(**disabled)

    def keep(self, table: str, first: str, *others: str) -> None:
        """Put the rows of the queries, run one at a time, in a scratch table."""
        self.session.con.execute(f"create or replace table _scratch.{table} as {first}")
        for query in others:
            self.session.con.execute(f"insert into _scratch.{table} {query}")


def checked_segments(month: Month) -> str:
    return (
        f"(select segment, market, category, size from _liftdb.segments where is_checked and month = {literal(month)})"
    )
