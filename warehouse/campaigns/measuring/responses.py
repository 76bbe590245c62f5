"""Measure a list by outcomes from elsewhere, such as a mailing tool's clicks."""

import logging

from liftdb.campaigns.stored import members_of
from liftdb.inputs.sources import Data, Source, open_source
from liftdb.purchases.id_files import id_column, warn_of_blanks
from liftdb.purchases.ids import count_people, lookalikes, misspelled
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.outcome import Outcome

log = logging.getLogger(__name__)


def take_responses(session: Session, name: str, data: Data, given: str) -> None:
    source = open_source(session, data)
    if not (id := id_column(session, source)):
        found = listing(source.columns)
        raise InputError(f"Which column of {source.name} is the id? Name it CustomerId. Found: {found}.")
    source.require_exact_ids(session, id)
    warn_of_blanks(session, source, id)
    outcome = Outcome.read(session, source, given)
    if outcome.is_amount:
        raise InputError(
            f"The outcome {outcome.name!r} holds amounts or counts, and a list counts customers. "
            f"Say what is a yes, such as --outcome '{outcome.sql} > 0'."
        )
    responses = session.keep("campaigns/measuring/responses.read", rows=source.sql, id=id, outcome=outcome.sql)
    others = session.keep("campaigns/measuring/responses.of_strangers", name=name, responses=responses)
    ids, strangers, members = count_people(session, responses), count_people(session, others), members_of(name)
    if near := sorted({pair.given for pair in lookalikes(session, others, members)}):
        _refuse_lost_conversions(session, name, source, responses)
    if strangers == ids:
        raise InputError(f"No id in {source.name} is a member of {name!r}. Check the file, and the ids' spelling.")
    if strangers:
        counts = f"{strangers:,} of the {ids:,}"
        log.warning("%s ids in %s are not members of %r, and are not counted.", counts, source.name, name)
    if near:
        log.warning(
            "Of those, %s are spelled nearly as members of the list. If they are the same people, correct their ids "
            "and run this again.",
            listing(near),
        )
    session.run("campaigns/measuring/responses.save", name=name, responses=responses, outcome=outcome.name)


def _refuse_lost_conversions(session: Session, name: str, source: Source, responses: Relation) -> None:
    """A member whose id is misspelled has no row, and so would be stored as not converting."""
    said_yes = f"(from {responses} where converted = 1)"
    if pairs := misspelled(session, lookalikes(session, said_yes, members_of(name))):
        (written, member), lost = pairs[0], len({pair.other for pair in pairs})
        raise InputError(
            f"The id {written!r} in {source.name} is no customer's, but {member!r} is a member of {name!r}. Such "
            f"spellings would lose {lost:,} of the conversions, so nothing was stored. Write the ids exactly as your "
            "sales data has them. A spreadsheet may have dropped their leading zeros."
        )
