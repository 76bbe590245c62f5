"""The monthly refresh: check last month's promises, then make this month's."""

import logging

import numpy as np

from liftdb.scores.engine import Engine
from liftdb.scores.guards import collapse, missing_purchases, odd_volume, stop_unless, warn_if_implausible
from liftdb.scores.months import Month, excluded_months, shift
from liftdb.scores.promises import DRIFT, calibrate, make_promises, read_evidence
from liftdb.scores.published import parquet_of, published_months, withdraw
from liftdb.scores.versions import gather_evidence, model_name, train, usable_versions
from liftdb.sql import InputError, listing
from liftdb.store.models import load_models
from liftdb.store.sources import Source
from liftdb.udfs.score_model import ScoreModel

log = logging.getLogger(__name__)
POOLED_MONTHS, DRIFT_MONTHS = 12, 6
YOUNG_MONTHS = 15  # Features look back about this far, so a model trained on less has not seen them full-grown.
CALIBRATION_KEYS = {"pooled": "null", "per-category": "category", "scores": "market || chr(31) || category"}
SCORE_COLUMNS = "Month CustomerId Market CategoryCode RawScore Probability Rank Percentile LiftScore LiftFloor BaseRate"


def next_month(engine: Engine) -> Month:
    """Return the month to score by default: the newest of a monthly table, or the one after the last whole month."""
    if engine.setup.kind != "transactions":
        return max(engine.feeds)
    whole = [month for month, feed in engine.feeds.items() if feed.is_complete]
    return shift(max(whole or engine.feeds), 1)


def refresh(engine: Engine, month: Month, *, force: bool = False, retrain: bool | None = None) -> None:
    """Publish a month. The current month is replaced; an earlier one that is published stays as it is.

    Unless `retrain` says yes or no, a new model is tried on decay, or when a short history has grown by a third.
    """
    session, setup = engine.session, engine.setup
    published = published_months(session)
    if month in published and month < max(published):
        log.warning("%s stays as published, since %s came after it.", f"{month:%Y-%m}", f"{max(published):%Y-%m}")
        return
    if setup.kind != "transactions" and month not in engine.feeds:
        raise InputError(f"{setup.source} has no rows for {month:%Y-%m}. Its last month is {max(engine.feeds):%Y-%m}.")
    if month < max(published, default=month):
        log.warning("%s stays the current month. If it is a mistake, withdraw it.", f"{max(published):%Y-%m}")
    last, excluded = shift(month, -1), excluded_months(session)
    volumes = _volumes(engine)
    if setup.kind != "transactions":
        stop_unless(force, odd_volume(volumes, month))
    elif last not in excluded:
        stop_unless(force, missing_purchases(engine.feeds, last) or odd_volume(volumes, last))

    withdraw(session, month, month)
    check_months(engine, before=month)
    if last not in excluded:
        stop_unless(force, collapse(session, last))
    version = 0 if setup.kind == "scores" else _choose_version(engine, month, retrain)
    earlier = _earlier(engine, month, POOLED_MONTHS)
    evidence = read_evidence(session.arrow("scores/evidence", version=version, months=earlier))
    make_promises(session, evidence, setup)
    if not version:  # The user's own scores may come from a different model in every segment.
        scores = np.concatenate([[0.5], *(steps.scores for months in evidence.values() for steps in months)])
        model = ScoreModel([], {}, scores_are_chances=bool(scores.min() >= 0 and scores.max() <= 1))
        calibrate(model, evidence, setup, lambda market, category: f"{market}\x1f{category}")
        session.registry.models[model_name(0)] = model

    engine.prepare(month)
    if setup.kind == "features":
        inputs = Source("", "(select inputs.* from _liftdb_candidates)", {}, None)
        features = session.registry.models[model_name(version)].features
        inputs.report_unseen(session, [feature for feature in features if feature.name in setup.feature_columns])
    if missing := sorted(set(setup.only) - set(engine.sizes)):
        log.warning("Not scored, as there is no data on them before %s: %s.", f"{month:%Y-%m}", listing(missing))
    log.info("Scoring %s: %s.", f"{month:%Y-%m}", describe_size(engine))
    engine.score(
        month,
        model_name(version) if version else None,
        calibrator=model_name(version),
        calibration_key=CALIBRATION_KEYS[setup.ranker if version else "scores"],
        drift=session.value("scores/drift", months=_earlier(engine, month, DRIFT_MONTHS), **DRIFT),
    )
    if not session.con.execute("from _scratch.sizes limit 1").fetchall():
        raise InputError(f"There is nobody to score in {month:%Y-%m}. Check --only and --audience.")
    through = max((feed.last_day for earlier, feed in engine.feeds.items() if earlier < month), default=None)
    session.run("scores/publish", month=month, version=version, audience=setup.audience, data_through=through)
    if setup.kind != "transactions":
        stored = f"from ({engine.stored(month)}) join _liftdb.segments using (month, segment)"
        warn_if_implausible(session, stored, f"{month:%Y-%m}", within=2)


def standardize(engine: Engine, *, force: bool) -> None:
    """Publish the new months of the user's own scores, and check every month whose outcomes they give."""
    session = engine.session
    current = max(published_months(session), default=Month.min)
    for month, feed in engine.feeds.items():
        if month == current == max(engine.feeds) and not feed.is_complete:  # A correction, not outcomes.
            engine.prepare(month)
            had = session.con.execute("select distinct category from _liftdb.segments where month = ?", [month])
            lost = sorted({category for (category,) in had.fetchall()} - engine.sizes.keys())
            lacking = f"{month:%Y-%m} would lose {listing(lost)}: give all of a month's categories together."
            stop_unless(force, lacking if lost else None)
        elif month <= current:
            continue
        refresh(engine, month, force=force)
    finish(engine)
    check_months(engine, before=shift(max(engine.feeds), 1))


def finish(engine: Engine) -> None:
    """Keep the features and the customers' own columns, if the month just scored is the current one."""
    session, setup = engine.session, engine.setup
    if engine.prepared != max(published_months(session)):
        return
    session.save_setting("current_month", str(engine.prepared))
    taken = {name.casefold() for name in [*SCORE_COLUMNS.split(), "LastPurchaseDate"]}
    shown_already = {setup.customers_id, setup.market if str(setup.market).casefold() == "market" else None}
    columns = [c for c in session.columns("_liftdb_customers") if c not in shown_already] if setup.customers else []
    engine.keep_current(columns)
    session.save_setting("customer_columns", [f"Customer {c}" if c.casefold() in taken else c for c in columns])


def check_months(engine: Engine, before: Month) -> None:
    """Steps 1 and 2, for each published month whose data is whole and either new or added to since its check."""
    for month, published in published_months(engine.session).items():
        feed = engine.feeds.get(month)
        if month >= before or not feed or not feed.is_complete:
            continue
        # An older month is not checked again on fewer purchases: it may have been trimmed from the source.
        grew = feed.volume > (published.checked_volume or 0)
        if grew or month == shift(before, -1) or engine.setup.kind == "scores":
            log.info("Checking %s against what happened.", f"{month:%Y-%m}")
            engine.tally(month)
            about = {"month": month, "version": published.version}
            engine.session.run("scores/save_evidence", **about)
            engine.session.run("scores/judge", **about, volume=feed.volume, earlier=_earlier(engine, month, 120))
            engine.session.run("campaigns/results", month=month, files=parquet_of(engine.session, month))


def describe_size(engine: Engine) -> str:
    about = "" if engine.setup.audience == "all" else "at most "
    return f"{about}{sum(engine.sizes.values()):,} rows in {len(engine.sizes):,} categories"


def _choose_version(engine: Engine, month: Month, retrain: bool | None) -> int:
    """Return the version to score with, once there is evidence of how it ranked the last whole month."""
    session, setup = engine.session, engine.setup
    excluded = excluded_months(session)
    # The first month of transactions has no past to compute features from.
    unusable = excluded | {min(engine.feeds)} if setup.kind == "transactions" else excluded
    months = [m for m, feed in engine.feeds.items() if m < month and feed.is_complete and m not in unusable]
    versions = usable_versions(session, setup, month)
    adopted = [v.number for v in versions if v.status == "adopted" and months and v.trained_on[-1] < months[-1]]
    incumbent = adopted[-1] if adopted else None
    if incumbent:
        load_models(session, [model_name(incumbent)])
        last = published_months(session).get(months[-1])
        if not last or last.version != incumbent:
            gather_evidence(engine, incumbent, months[-1])
    if not incumbent or retrain:
        if len(months) < 2:
            needs = "three months of purchases" if setup.kind == "transactions" else "two months with outcomes"
            raise InputError(
                f"A model for {month:%Y-%m} needs {needs} before it, so that it can be validated on a later month "
                f"than it learns from. The data runs from {min(engine.feeds):%Y-%m} to {max(engine.feeds):%Y-%m}."
            )
        for reason in filter(None, (odd_volume(_volumes(engine), earlier) for earlier in months[-7:-1])):
            log.warning("%s If its feed was bad, `liftdb scores exclude` keeps it out of training.", reason)
        return train(engine, month, months, incumbent, "on demand" if incumbent else "first model")
    if retrain is None and versions[-1].month < month and len(months) > 1:
        if session.value("scores/has_decayed", month=months[-1]):
            return train(engine, month, months, incumbent, "decay")
        known = sum(earlier <= versions[-1].validated_on for earlier in months)
        if known < YOUNG_MONTHS and len(months) >= max(known + 2, known * 4 / 3):
            return train(engine, month, months, incumbent, "more history")
    return incumbent


def _volumes(engine: Engine) -> dict[Month, int]:
    """Return the months' row counts, but for those that are no yardstick: the excluded, and a feed's first."""
    volumes = {month: feed.volume for month, feed in engine.feeds.items()}
    if engine.setup.kind == "transactions":
        del volumes[min(volumes)]
    elif engine.setup.kind == "scores":  # The user's table may hold only the new month.
        query = "select month, sum(size)::bigint from _liftdb.segments group by month"
        volumes = dict(engine.session.con.execute(query).fetchall()) | {max(volumes): volumes[max(volumes)]}
    excluded = excluded_months(engine.session)
    return {month: volume for month, volume in volumes.items() if month not in excluded}


def _earlier(engine: Engine, month: Month, count: int) -> list[Month]:
    excluded = excluded_months(engine.session)
    return [earlier for back in range(1, count + 1) if (earlier := shift(month, -back)) not in excluded]
