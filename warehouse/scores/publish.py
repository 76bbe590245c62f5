"""Store a period's scores and what they rest on. The swap of the file then makes them visible, all at once."""

import logging

from liftdb.purchases.engine import Parts
from liftdb.purchases.erasures import without_erased
from liftdb.purchases.maps import current_codes
from liftdb.purchases.reading import named_table
from liftdb.scores.backends.backend import Backend
from liftdb.scores.promises import Promises
from liftdb.scores.published import note_current_period
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker, with_sizes
from liftdb.scores.sources.source import Candidates, Saved
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup

log = logging.getLogger(__name__)
SCORE_COLUMNS = (
    *("Month", "CustomerId", "Market", "CategoryCode", "RawScore", "Probability", "Rank", "Percentile"),
    *("LiftScore", "LiftFloor", "BaseRate", "LastPurchaseDate"),
)


def describe_size(candidates: Candidates, setup: Setup) -> str:
    about = "" if setup.audience == "all" else "at most "
    categories = "one category" if len(candidates.sizes) == 1 else f"{len(candidates.sizes):,} categories"
    return f"{about}{sum(candidates.sizes.values()):,} rows in {categories}"


def publish(
    run: Run,
    period: Period,
    candidates: Candidates,
    scores: Parts,
    promises: Promises,
    volumes: Relation,
    ranker: Ranker,
) -> None:
    session, score_set, backend, setup = run.session, run.score_set, run.backend, run.setup
    only = current_codes(session, setup.only) if setup.reads_purchases else setup.only
    if missing := sorted(set(only) - set(candidates.sizes)):
        log.warning("Not scored, as there is no data on them before %s: %s.", period, listing(missing))
    backend.save_scores(score_set, period, scores, candidates.segments)
    saved = backend.saved(score_set, period, "scores")
    segments = with_sizes(backend, candidates.segments, saved)
    if not session.con.execute(f"from {segments} limit 1").fetchall():
        raise InputError(f"There is nobody to score in {period}. Check --only, --audience and --active-days.")
    session.run(
        "scores/published.publish",
        score_set=score_set,
        period=period,
        version=ranker.version,
        audience=setup.audience,
        data_through=max(
            (feed.last_day for earlier, feed in run.source.feeds.items() if earlier < period), default=None
        ),
        segments=segments,
        promises=promises.segments,
        points=promises.points,
        volumes=volumes,
        amount_spread=ranker.model.amount and ranker.model.amount.spread,
    )
    note_current_period(score_set)
    run.source.review(period, candidates, Saved(saved, segments, promises.segments, ranker.model.features))


def keep_current(run: Run, period: Period, candidates: Candidates) -> None:
    """Keep what only the current period shows: its features, and the customers' own columns."""
    run.session.run("scores/published.clear_current", tables=run.score_set.tables)
    run.session.free_dropped_blocks()
    run.backend.save_features(run.score_set, candidates.features)
    keep_customers(run.score_set, run.backend, run.setup, period)


def keep_customers(score_set: ScoreSet, backend: Backend, setup: Setup, period: Period) -> None:
    """Copy the customer table's columns, so that a later change to it cannot break or double the scores."""
    columns = []
    if setup.customers:
        table = named_table(score_set.session, setup.customers)
        shown_already = {setup.customers_id, setup.market if str(setup.market).casefold() == "market" else None}
        columns = [column for column in table.columns if column not in shown_already]
        rows = without_erased(backend, setup, table, backend.read(table))
        shown = backend.view("purchases/people.shown", rows=rows, id=setup.customers_id, columns=columns)
        backend.save_customers(score_set, period, backend.under_every_id(shown))
        # A changed setting has the view made again, which new types need.
        score_set.save_setting("customer_types", [table.columns[column] for column in columns])
    taken = {name.casefold() for name in SCORE_COLUMNS}
    score_set.save_setting(
        "customer_columns", [f"Customer {name}" if name.casefold() in taken else name for name in columns]
    )
