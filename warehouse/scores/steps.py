"""Lift scores: `db.scores`. A month is written like "2025-06". A workflow returns a summary of its months."""

import contextlib
import logging
from collections.abc import Iterator, Sequence

import pandas as pd

from liftdb.scores import tables
from liftdb.scores.engine import Engine
from liftdb.scores.months import Month, excluded_months, parse_month, shift
from liftdb.scores.published import published_months, withdraw
from liftdb.scores.refresh import check_months, describe_size, finish, next_month, refresh, standardize
from liftdb.scores.setup import Setup, open_inputs, resolve, save_setup, stored_setup
from liftdb.scores.versions import usable_versions
from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.store.sources import Data, open_source, parquet_source
from liftdb.store.store import Store

log = logging.getLogger(__name__)


class Steps:
    def __init__(self, store: Store) -> None:
        self._store = store

    def setup(
        self,
        transactions: Data | None = None,
        *,
        features: Data | None = None,
        customer: str = "CustomerId",
        date: str | None = None,
        category: str | None = None,
        amount: str | None = None,
        outcome: str = "Outcome",
        customers: Data | None = None,
        market: str | None = None,
        feature: Sequence[str] = (),
        only: Sequence[str] = (),
        audience: str = "all",
        lapsed_days: int = 90,
        ranker: str = "pooled",
        calibration: str = "sigmoid",
        min_customers: int = 100,
        min_conversions: int = 25,
        seed: int = 0,
        in_place: bool = False,
    ) -> pd.DataFrame:
        """Say what to score: from `transactions`, or from your own monthly `features`. Return the data's months.

        With `in_place`, the sources are Parquet files too big to load. They are read where they lie at each
        refresh, and not now, so only their columns are returned.
        """
        data = features if transactions is None else transactions
        if data is None or (transactions is not None and features is not None):
            raise InputError("Give either --transactions or --features.")
        if transactions is not None and not date:
            raise InputError("Name the transactions' date column with --date.")
        kind = "features" if transactions is None else "transactions"
        asked = Setup(
            kind,
            customer=customer,
            date=date or "Month",
            category=category,
            amount=amount,
            outcome=outcome,
            market=market,
            only=sorted(set(map(str, [only] if isinstance(only, str) else only))),
            audience=audience,
            lapsed_days=lapsed_days,
            ranker=ranker,
            calibration=calibration,
            min_customers=min_customers,
            min_conversions=min_conversions,
            seed=seed,
        )
        with contextlib.nullcontext(self._store.session) as session:
            keep = parquet_source if in_place else open_source
            rows = keep(session, data, keep_as=kind)
            people = None if customers is None else keep(session, customers, keep_as="customers")
            setup = resolve(session, asked, rows, people, [feature] if isinstance(feature, str) else feature)
            save_setup(session, setup)
            if in_place:
                open_inputs(session, setup)
                return pd.DataFrame(rows.columns.items(), columns=["Column", "Type"])
            return _describe(Engine(session, setup))

    def refresh(
        self,
        month: str | None = None,
        *,
        force: bool = False,
        retrain: bool = False,
        spark: str | None = None,
        store: str | None = None,
    ) -> pd.DataFrame:
        """Check last month's promises and publish the scores FOR `month`, from the data before it.

        With `spark`, a master's address, the heavy steps run there and leave the scores as Parquet in `store`.
        """
        with contextlib.nullcontext(self._store.session) as session, self._engine(session, spark, store) as engine:
            chosen = parse_month(month) if month else next_month(engine)
            refresh(engine, chosen, force=force, retrain=retrain or None)
            finish(engine)
            return session.frame("scores/summary", first=shift(chosen, -1), last=chosen)

    def backtest(
        self, start: str, end: str, *, force: bool = False, spark: str | None = None, store: str | None = None
    ) -> pd.DataFrame:
        """Refresh each month in turn as if it were new, and check the last too if its data is whole."""
        first, last = parse_month(start), parse_month(end)
        if first > last:
            raise InputError(f"--start {start} is after --end {end}.")
        with (
            contextlib.nullcontext(self._store.session) as session,
            self._engine(session, spark, store) as engine,
        ):
            month = first
            while month <= last:
                refresh(engine, month, force=force)
                month = shift(month, 1)
            finish(engine)
            check_months(engine, before=month)
            return session.frame("scores/summary", first=first, last=last)

    def standardize(
        self,
        source: Data,
        *,
        customers: Data | None = None,
        calibration: str | None = None,
        min_customers: int | None = None,
        min_conversions: int | None = None,
        force: bool = False,
    ) -> pd.DataFrame:
        """Publish your own models' scores: Month, CustomerId, CategoryCode, RawScore, Outcome and maybe Market.

        An option that is not given stays as it was last time.
        """
        given = {"calibration": calibration, "min_customers": min_customers, "min_conversions": min_conversions}
        with contextlib.nullcontext(self._store.session) as session:
            before = stored if (stored := session.setting("scores")) and stored["kind"] == "scores" else {}
            options: dict = {key: before[key] for key in given if key in before} | {
                k: v for k, v in given.items() if v is not None
            }
            rows, customers = open_source(session, source), before.get("customers") if customers is None else customers
            people = None if customers is None else open_source(session, customers, keep_as="customers")
            save_setup(session, setup := resolve(session, Setup("scores", **options), rows, people, ()))
            engine = Engine(session, setup, rows)
            standardize(engine, force=force)
            return session.frame("scores/summary", first=min(engine.feeds), last=max(engine.feeds))

    def rollback(self, *, spark: str | None = None, store: str | None = None) -> pd.DataFrame:
        """Retire the model in use, and score the current month again with the one adopted before it."""
        with contextlib.nullcontext(self._store.session) as session, self._engine(session, spark, store) as engine:
            month = max(published_months(session), default=Month.min)
            adopted = [v.number for v in usable_versions(session, engine.setup, month) if v.status == "adopted"]
            if len(adopted) < 2:
                raise InputError("There is no earlier model to go back to. ScoreModels lists the versions.")
            log.info("Going back from version %d to version %d.", adopted[-1], adopted[-2])
            session.run("scores/roll_back", version=adopted[-1])
            refresh(engine, month, force=True, retrain=False)
            finish(engine)
            return session.frame("scores/summary", first=month, last=month)

    def exclude(self, month: str, *, undo: bool = False) -> pd.DataFrame:
        """Keep a bad month's outcomes out of curves and training, from the next refresh on. Return all such months."""
        with contextlib.nullcontext(self._store.session) as session:
            stored_setup(session)
            months = excluded_months(session)
            (months.discard if undo else months.add)(parse_month(month))
            session.save_setting("excluded_months", names := [f"{excluded:%Y-%m}" for excluded in sorted(months)])
            return pd.DataFrame({"Excluded": names})

    def withdraw(self, month: str) -> pd.DataFrame:
        """Remove a published month's scores and checks. If it was current, the month before it is current again."""
        with contextlib.nullcontext(self._store.session) as session:
            if (chosen := parse_month(month)) not in published_months(session):
                raise InputError(f"{month} is not published. ScoreHealth lists the months that are.")
            withdraw(session, chosen, chosen)
            return session.frame("scores/summary", first=Month.min, last=Month.max)

    def drop(self, before: str) -> pd.DataFrame:
        """Remove every month before this one, with its checks, and give the space back."""
        with contextlib.nullcontext(self._store.session) as session:
            withdraw(session, Month.min, shift(parse_month(before), -1))
            if not published_months(session):
                log.warning("No month is left, so CustomerScores is empty until the next refresh.")
            return session.frame("scores/summary", first=Month.min, last=Month.max)

    def fit(
        self,
        name: str,
        source: Data,
        *,
        outcome: str,
        id: str | None = None,
        exclude: Sequence[str] = (),
        calibration: str = "sigmoid",
        seed: int = 0,
    ) -> pd.DataFrame:
        """Train on one labelled table. Return predicted against actual lift on rows kept out of all fitting."""
        setup = Setup("features", outcome=outcome, calibration=calibration, seed=seed)
        with contextlib.nullcontext(self._store.session) as session:
            excluded = [exclude] if isinstance(exclude, str) else exclude
            return tables.fit(session, name, open_source(session, source), setup, id, excluded)

    def score(self, name: str, source: Data, *, id: str | None = None) -> pd.DataFrame:
        """Score a table into TableScores with a model from `fit`. Return how many reach each whole LiftScore."""
        with contextlib.nullcontext(self._store.session) as session:
            return tables.score(session, name, open_source(session, source), id)

    @contextlib.contextmanager
    def _engine(self, session: Session, spark: str | None, store: str | None) -> Iterator[Engine]:
        setup = stored_setup(session)
        if setup.kind == "scores":
            raise InputError("This warehouse holds your own raw scores. Add a month with `liftdb scores standardize`.")
        if not (spark or store):
            yield Engine(session, setup)
            return
        if not (spark and store) or setup.kind != "transactions":
            raise InputError("Spark needs both --spark MASTER and --store PATH, and a setup made with --transactions.")
        from liftdb.scores.cluster import open_cluster
        from liftdb.scores.spark import SparkEngine

        with open_cluster(spark, store, owner=self._store.path.resolve()) as cluster:
            yield SparkEngine(session, setup, cluster)


def _describe(engine: Engine) -> pd.DataFrame:
    if engine.setup.kind == "transactions":
        counts = engine.session.frame("scores/transactions/skipped", setup=engine.setup).iloc[0]
        for reason, count in counts.iloc[1:][lambda counts: counts > 0].items():
            log.info("%s of %s rows %s, and are not counted as purchases.", f"{count:,}", f"{counts.iloc[0]:,}", reason)
    engine.prepare(month := next_month(engine))
    if engine.setup.only and not engine.sizes:
        rows = "_scratch.totals" if engine.setup.kind == "transactions" else "_liftdb_monthly"
        found = engine.session.con.execute(
            f"select distinct category from {rows} where category is not null order by all"
        ).fetchall()
        raise InputError(f"--only names no category of the data. Found: {listing(category for (category,) in found)}.")
    if engine.setup.customers and engine.setup.kind == "transactions":
        [(buyers, matched)] = engine.session.rows("scores/transactions/matched", setup=engine.setup)
        if not matched:
            raise InputError(f"No id in {engine.setup.customers} is in the transactions. Check for leading zeros.")
        log.info("%s of the %s customers are in %s.", f"{matched:,}", f"{buyers:,}", engine.setup.customers)
    log.info("A refresh will score %s: %s. --only narrows that.", f"{month:%Y-%m}", describe_size(engine))
    months = [(month, feed.volume, feed.is_complete) for month, feed in engine.feeds.items()]
    return pd.DataFrame(months, columns=["Month", "Rows", "IsComplete"])
