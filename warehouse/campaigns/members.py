"""Make a list: run its query, leave out who must not be contacted, and draw the holdout."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from liftdb.campaigns.figures import recount
from liftdb.campaigns.ids import read_ids
from liftdb.campaigns.origin import Experiment, experiments_read_by, reads_a_policy, set_read_by
from liftdb.campaigns.purchases import is_covered
from liftdb.campaigns.results import measure, show_results, stored_lists
from liftdb.campaigns.suppress import check_lookalikes
from liftdb.campaigns.window import Window
from liftdb.dialect.statements import prepare_query
from liftdb.inputs.sources import Data, Source
from liftdb.outputs.files import check_target, export
from liftdb.scores.published import current_period, published_periods, stored_setup
from liftdb.scores.run import open_run
from liftdb.scores.sets import find_set
from liftdb.scores.sources.kinds import source_class
from liftdb.sql import InputError, listing, render
from liftdb.store.clock import now, today
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session, users_sql
from liftdb.store.store import Store
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)
OPTIONAL_COLUMNS = ("CategoryCode", "LiftScore", "ExpectedUplift", "Experiment", "Arm", "Contact")


@dataclass(frozen=True)
class Rules:
    """Which of a query's rows become members, which arm each is in, and when they are contacted."""

    suppress: Sequence[Data]
    max_per_customer: int | None
    holdout: float
    seed: int
    offers: Sequence[str]
    sent: str | None
    days: int | None

    def __post_init__(self) -> None:
        if not 0 <= self.holdout < 1:
            raise InputError(f"--holdout is a share from 0 up to 1, such as 0.1, not {self.holdout}.")
        if self.max_per_customer is not None and self.max_per_customer < 1:
            raise InputError("--max-per-customer must be at least 1.")
        names = [offer.strip().casefold() for offer in self.offers]
        if len(set(names)) < len(names) or {"", "holdout"}.intersection(names):
            raise InputError(f"Each --arm needs a name of its own, other than Holdout. Given: {listing(self.offers)}.")


def create_list(store: Store, name: str, query: str, set_name: str | None, rules: Rules, output: Path | None) -> None:
    if not name.strip():
        raise InputError("A list needs a name.")
    if output:
        check_target(output)
    session = store.session
    prepared = prepare_query(session, query)
    score_set = set_read_by(session, prepared) if set_name is None else find_set(session, set_name)
    period = current_period(score_set) or Period.holding(today(), score_set.every)
    window = Window.of(period).moved(score_set, period, rules.sent, rules.days)
    rows = _run_query(score_set, prepared)
    if rules.offers and (rows.find("Arm") or reads_a_policy(session, prepared)):
        raise InputError(
            "--arm draws arms at random, but these rows come from a policy or have an Arm column, so theirs were "
            "chosen. Leave --arm out: the holdout then measures that choice as a whole."
        )
    experiments = experiments_read_by(session, prepared, rows)
    doubt = _vet_origin(experiments)
    members, is_foreign = _choose(score_set, period, window, rows, rules, experiments)
    if stored := stored_lists(session).get(name):
        is_other = (stored.score_set, stored.period) != (score_set, period)
        if is_other or session.value("campaigns/members.differ", name=name, members=members):
            raise InputError(
                f"The list {name!r} is frozen with other members. Choose another name, or drop it, which discards "
                "its holdout and results. If the query only lost customers who opted out, `liftdb suppress` them "
                "and run this again."
            )
        if window.is_dated and window != stored.window:
            raise InputError(f"The list {name!r} has other dates. Correct them with `liftdb list results --sent`.")
    else:
        if is_late := _is_over(score_set, period, window):
            span = f"the days to {window.last_day}" if window.is_dated else period
            log.warning("The list is for %s, which is over. Refresh first to measure a new contact.", span)
        session.insert(
            "_liftdb.lists",
            list=name,
            score_set=score_set.name,
            target=score_set.target_name,
            period=period.first_day,
            every=period.every,
            sent=window.first_day if window.is_dated else None,
            last_day=window.last_day,
            length=window.days / period.days,
            offers=sorted(rules.offers) or None,
            query=query,
            holdout=rules.holdout,
            seed=rules.seed,
            is_late=is_late,
            is_foreign=is_foreign,
            doubt=doubt,
            created_at=now().replace(microsecond=0),
        )
        session.run("campaigns/members.save", name=name, members=members)
        recount(session, window)
        if is_late:
            measure(score_set, [name])
    if output:
        wanted = render("campaigns/members.to_contact", rows=rows.sql, members=members, has_offers=bool(rules.offers))
        export(session.con.sql(wanted).to_arrow_reader(100_000), output, store)


def plan_list(store: Store, name: str, query: str, set_name: str | None, rules: Rules) -> pd.DataFrame:
    """Return the ListResults that the list would have, by making it and taking that back."""
    session = store.session
    session.con.execute("begin")
    try:
        with session.scope():
            create_list(store, name, query, set_name, rules, output=None)
            return show_results(session, name)
    finally:
        session.con.execute("rollback")
        session.reread_settings()


def _run_query(score_set: ScoreSet, query: str) -> Source:
    """Return the query's rows, numbered in `_row`. Bare names of views mean the set's."""
    session = score_set.session
    # On one thread, a `top N` that ends inside a tie takes the same rows every time.
    with session.options(threads=1, search_path=f"warehouse.{score_set.name},warehouse.main"), users_sql():
        rows = session.keep("campaigns/members.numbered", query=query)
    return Source("The query", rows.name, session.columns(f"(select * exclude (_row) from {rows})"), None)


def _vet_origin(experiments: Sequence[Experiment]) -> str | None:
    """Refuse row numbers that would pass for ids. Return any doubt about the experiments that chose the members."""
    for experiment in experiments:
        if experiment.ids_are_row_numbers:
            raise InputError(
                f"The CustomerIds of {experiment.name!r} are row numbers, since the table last scored lacked the id "
                "column of the fit. Run `liftdb uplift score` again with --id, and then make the list."
            )
        if experiment.caveat:
            log.warning("The list's members were chosen by the experiment %s. %s", experiment.name, experiment.caveat)
    doubt = " ".join(
        f"The list's members were chosen by the experiment {each.name}, which is in doubt. {each.doubt}"
        for each in experiments
        if each.doubt
    )
    if doubt:
        log.warning("%s", doubt)
    return doubt or None


def _choose(
    score_set: ScoreSet, period: Period, window: Window, rows: Source, rules: Rules, experiments: Sequence[Experiment]
) -> tuple[Relation, bool]:
    """Return the members, and whether the scores know none of them."""
    session = score_set.session
    customer, suppressed = rows.column("CustomerId"), read_ids(session, rules.suppress)
    columns = {"CustomerId": customer} | {name: rows.find(name) for name in OPTIONAL_COLUMNS}
    with session.public_views(score_set.name):
        members = session.keep(
            "campaigns/members.choose",
            rows=rows.sql,
            columns=columns,
            suppressed=suppressed,
            period=period,
            most=rules.max_per_customer,
            holdout=rules.holdout,
            seed=rules.seed,
            offers=sorted(rules.offers),
            target=score_set.target_name,
            length=window.days / period.days,
            uplift_is_amount=any(each.is_amount for each in experiments),
        )
        [(asked, kept, known, unscored)] = session.rows(
            "campaigns/members.counts", rows=rows.sql, members=members, tables=score_set.tables, period=period
        )
        _check_suppression(session, suppressed, members, rows)
    check_lookalikes(session, members)
    if not kept:
        raise InputError(f"The list would be empty: the query gave {asked:,} rows, and none is left after suppression.")
    if unscored is not None and current_period(score_set):
        raise InputError(f"The category {unscored!r} is not scored in {period}, so its outcomes would be unknown.")
    if known and not columns["CategoryCode"]:
        how_many = "any" if score_set.target.if_bought else "no"
        log.warning(
            "The query has no CategoryCode column, so buying %s scored category will count as converting.", how_many
        )
    if 0 < known < kept:
        log.warning("%s rows have a customer who is not in CustomerScores. Check their ids.", f"{kept - known:,}")
    if kept < asked:
        reasons = "suppressed, repeated, over the limit or with Contact false"
        log.info("Left out %s of the query's %s rows: %s.", f"{asked - kept:,}", f"{asked:,}", reasons)
    return members, not known


def _check_suppression(session: Session, suppressed: Relation, members: Relation, rows: Source) -> None:
    if not session.con.execute(f"from {suppressed} limit 1").fetchall():
        return
    [(ids, known, misspelled, lookalikes)] = session.rows(
        "campaigns/members.suppression",
        suppressed=suppressed,
        members=members,
        rows=rows.sql,
        customer=rows.column("CustomerId"),
    )
    if misspelled:
        raise InputError(
            f"The id to suppress {misspelled[0][0]!r} is no customer's, but {misspelled[0][1]!r} would be listed. "
            "Spell the ids as the warehouse does: a spreadsheet may have dropped their zeros."
        )
    if lookalikes:
        log.warning(
            "The list has %s, spelled nearly as the suppressed %s. If they are the same people, suppress both "
            "spellings, drop this list and make it again.",
            listing(member for _, member in lookalikes), listing(id for id, _ in lookalikes),
        )  # fmt: skip
    level = logging.INFO if known else logging.WARNING
    log.log(level, "%s of the %s ids to suppress are known customers.", f"{known:,}", f"{ids:,}")


def _is_over(score_set: ScoreSet, period: Period, window: Window) -> bool:
    """Return whether the window's outcomes are in already. Sources read in place are too big to ask."""
    if window.is_dated:
        return not score_set.session.setting("in_place") and is_covered(open_run(score_set), window)
    if not (published := published_periods(score_set).get(period)):
        return False
    if published.checked_volume:
        return True
    if source_class(stored_setup(score_set)).brings_raw_scores or score_set.session.setting("in_place"):
        return False
    feed = open_run(score_set).source.feeds.get(period)
    return bool(feed and feed.is_whole)
