"""Take what the mail added out of a period's outcomes, so that scores learn what customers do when left alone."""

from dataclasses import dataclass

from liftdb.purchases.engine import Parts
from liftdb.scores.run import Run
from liftdb.scores.sources.source import Outcomes, ScoreSource
from liftdb.store.relations import Relation
from liftdb.terms.periods import Period


@dataclass(frozen=True)
class Credited(Outcomes):
    """Outcomes whose rows also say how much of them a contact `added`."""

    contacts: Relation | None = None  # One row per customer and category that a list reached, if any did.


def outcomes_without_contacts(run: Run, source: ScoreSource, period: Period) -> Credited:
    session, backend, outcomes = run.session, run.backend, source.outcomes(period)
    credits = contacts = None
    if session.value("scores/contacted.has_any", period=period):
        with session.public_views(run.score_set.name):
            contacts = session.keep(
                "scores/contacted.credits",
                period=period,
                categories=backend.collect("purchases/reading.codes", sales=outcomes.rows),
                target=run.setup.definition,
                follows_merges=run.setup.reads_purchases,
            )
        credits = backend.keyed(Parts.whole(backend.reach(contacts)))
        if run.setup.reads_purchases:  # Those know each customer and category by the name that it has today.
            credits = backend.recoded(backend.as_survivors(credits))
    rows = backend.view("scores/contacted.credited", outcomes=outcomes.rows, credits=credits)
    return Credited(rows, outcomes.categories, contacts)
