"""Make a list of a query's rows."""

import logging
from collections.abc import Sequence
from pathlib import Path

from liftdb.campaigns.making.eligible import Eligible, draw_eligible, run_query, vet_spellings
from liftdb.campaigns.making.freeze import freeze, with_scores, write_contacts
from liftdb.campaigns.making.origin import Experiment, experiments_read_by, reads_a_policy, set_read_by, vet_origin
from liftdb.campaigns.making.send import Rules, Send, open_send
from liftdb.campaigns.stored import scored_categories
from liftdb.dialect.statements import prepare_query
from liftdb.inputs.sources import Source
from liftdb.outputs.files import check_target
from liftdb.scores.sets import find_set
from liftdb.sql import InputError, render
from liftdb.store.relations import Relation
from liftdb.store.store import Store

log = logging.getLogger(__name__)
OPTIONAL_COLUMNS = ("CategoryCode", "LiftScore", "ExpectedUplift", "Experiment", "Arm", "Contact")


def create_list(store: Store, name: str, query: str, set_name: str | None, rules: Rules, output: Path | None) -> None:
    if output:
        check_target(output)
    session = store.session
    prepared = prepare_query(session, query)
    score_set = set_read_by(session, prepared) if set_name is None else find_set(session, set_name)
    send = open_send(name, "query", score_set, rules)

    rows = run_query(score_set, prepared)  # 1. The rows.
    if rules.offers and (rows.find("Arm") or reads_a_policy(session, prepared)):
        raise InputError(
            "--arm draws arms at random, but these rows come from a policy or have an Arm column, so theirs were "
            "chosen. Leave --arm out: the holdout then measures that choice as a whole."
        )
    experiments = experiments_read_by(session, prepared, rows)
    doubt = vet_origin(experiments)
    has_real_ids = not experiments or any(each.has_scored_ids for each in experiments)
    eligible = draw_eligible(send, rows, has_real_ids=has_real_ids)  # 2. Who is eligible, and 3. their draw.
    chosen = _choose(send, rows, eligible, experiments)  # 4. Each customer's best rows.
    vet_spellings(session, eligible, chosen)
    is_foreign = not _count_known(send, rows, chosen)
    members = with_scores(send, chosen)
    freeze(send, members, eligible, query=query, is_foreign=is_foreign, doubt=doubt)  # 5. Frozen.
    if output:  # 6. The file.
        has_offers = bool(rules.offers)
        contacts = render("campaigns/making/members.to_contact", rows=rows.sql, members=members, has_offers=has_offers)
        write_contacts(store, contacts, output)


def _choose(send: Send, rows: Source, eligible: Eligible, experiments: Sequence[Experiment]) -> Relation:
    return send.score_set.session.keep(
        "campaigns/making/members.capped",
        rows=rows.sql,
        columns={name: rows.find(name) for name in ("CustomerId", *OPTIONAL_COLUMNS)},
        drawn=eligible.drawn,
        most=send.rules.max_per_customer,
        uplift_is_amount=any(each.is_amount for each in experiments),
    )


def _count_known(send: Send, rows: Source, chosen: Relation) -> int:
    """Return how many of the chosen rows have a scored customer. Refuse rows that nothing could measure."""
    score_set, session = send.score_set, send.score_set.session
    categories = scored_categories(score_set, send.period)
    with session.public_views(score_set.name):
        [(asked, kept, known, unscored, is_capped)] = session.rows(
            "campaigns/making/members.counts", rows=rows.sql, chosen=chosen, categories=categories
        )
    if not kept:
        raise InputError(f"The list would be empty: the query gave {asked:,} rows, and none of them is left.")
    if unscored is not None and categories:
        raise InputError(f"The category {unscored!r} is not scored in {send.period}, so its outcomes would be unknown.")
    if known and not rows.find("CategoryCode"):
        how_many = "any" if score_set.target.if_bought else "no"
        log.warning(
            "The query has no CategoryCode column, so buying %s scored category will count as converting.", how_many
        )
    if 0 < known < kept:
        log.warning("%s rows have a customer who is not in CustomerScores. Check their ids.", f"{kept - known:,}")
    if is_capped and rows.find("LiftScore"):
        log.warning(
            "--max-per-customer kept each customer's highest LiftScores, which favours rare categories over likely "
            "purchases. `liftdb list plan` chooses among offers by the profit that they add."
        )
    if kept < asked:
        log.info("The list has %s of the query's %s rows.", f"{kept:,}", f"{asked:,}")
    return known
