"""Make a list of a query's rows."""

import logging
from collections.abc import Sequence

from liftdb.campaigns.making.again import make_again
from liftdb.campaigns.making.eligible import Eligible, draw_eligible, run_query, vet_spellings
from liftdb.campaigns.making.export import keep_file, match_rows
from liftdb.campaigns.making.freeze import freeze, with_scores
from liftdb.campaigns.making.origin import Experiment, experiments_read_by, reads_a_policy, set_read_by, vet_origin
from liftdb.campaigns.making.send import Rules, Send, choice_digest, open_send, reopen_send
from liftdb.campaigns.stored import scored_categories, stored_lists
from liftdb.dialect.statements import prepare_query
from liftdb.inputs.sources import Source
from liftdb.scores.public import find_set
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.session import Session

log = logging.getLogger(__name__)
OPTIONAL_COLUMNS = ("CategoryCode", "LiftScore", "ExpectedUplift", "Experiment", "Arm", "Contact")


def create_list(session: Session, name: str, query: str, set_name: str | None, rules: Rules) -> None:
    choice = choice_digest(rules.max_per_customer)
    if stored := stored_lists(session).get(name):
        make_again(reopen_send(session, stored, "query", set_name, rules), stored, query, choice)
        return
    prepared = prepare_query(session, query)
    score_set = set_read_by(session, prepared) if set_name is None else find_set(session, set_name)
    send = open_send(name, "query", score_set, rules)

    rows = run_query(score_set, prepared)  # 1. The rows.
    if rules.offers and (rows.find("Arm") or reads_a_policy(session, prepared)):
        raise InputError(
            "--arm draws arms at random, but these rows come from a policy or have an Arm column, so theirs were "
            "chosen already, and not by chance. Leave --arm out. The holdout will then measure all of those offers "
            "together."
        )
    experiments = experiments_read_by(session, prepared, rows)
    doubt = vet_origin(experiments)
    has_real_ids = not experiments or any(each.has_scored_ids for each in experiments)
    eligible = draw_eligible(send, rows, has_real_ids=has_real_ids)  # 2. Who is eligible, and 3. their draw.
    chosen = _choose(send, rows, eligible, experiments)  # 4. Each customer's best rows.
    vet_spellings(session, eligible.given, eligible.asked, chosen)
    is_foreign = not _count_known(send, rows, chosen)
    about = {"query": query, "choice": choice, "is_foreign": is_foreign, "has_row_numbers": not has_real_ids}
    freeze(send, with_scores(send, chosen), eligible, doubt=doubt, **about)  # 5. Frozen.
    keep_file(send, rows, match_rows(send, rows))  # 6. The file's rows.


def _choose(send: Send, rows: Source, eligible: Eligible, experiments: Sequence[Experiment]) -> Relation:
    session = send.score_set.session
    with session.public_views(send.score_set.name):
        return session.keep(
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
        [(asked, kept, known, unscored)] = session.rows(
            "campaigns/making/members.counts", rows=rows.sql, chosen=chosen, categories=categories
        )
    if not kept:
        raise InputError(
            f"The list would be empty: the query gave {asked:,} rows, and none of them is left after the exclusions."
        )
    if unscored is not None and categories:
        raise InputError(
            f"The category {unscored!r} is not scored in {send.period}, so the list could not be measured. Leave that "
            "category out of the query."
        )
    if known and not rows.find("CategoryCode"):
        how_many = "any" if score_set.target.if_bought else "no"
        log.warning(
            "The query has no CategoryCode column, so buying %s scored category will count as converting.", how_many
        )
    if 0 < known < kept:
        log.warning("%s rows have a customer who is not in CustomerScores. Check their ids.", f"{kept - known:,}")
    if kept < asked:
        log.info("The list has %s of the query's %s rows.", f"{kept:,}", f"{asked:,}")
    return known
