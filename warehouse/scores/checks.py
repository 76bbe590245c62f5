"""Record what happened in published periods, and check their promises against it."""

import logging
from dataclasses import dataclass

from liftdb.scores.contacted import outcomes_without_contacts
from liftdb.scores.evidence import save_evidence, stored_evidence
from liftdb.scores.published import periods_before, published_periods
from liftdb.scores.run import Run
from liftdb.scores.sources.source import Outcomes
from liftdb.scores.tallies import Tallies, tally_scores
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.periods import IN_A_YEAR, Period
from liftdb.terms.setup import Setup

log = logging.getLogger(__name__)
YEARS_COMPARED = 10  # A model's AUC is compared with its first in so many years.


@dataclass(frozen=True)
class Findings:
    """One period's check. Each is named for the table that keeps it."""

    lift_checks: Relation
    score_bands: Relation
    segment_health: Relation


def check_periods(run: Run, before: Period) -> None:
    """Check the last period, and any earlier one that has new data, if they are whole."""
    for period, published in published_periods(run.score_set).items():
        feed = run.source.feeds.get(period)
        if period >= before or not feed or not feed.is_whole:
            continue
        if period == before.previous or run.source.has_news_of(period, published):
            with run.session.scope():
                check_period(run, period, published.version)


def check_period(run: Run, period: Period, version: int) -> None:
    log.info("Checking %s against what happened.", period)
    session, score_set, backend = run.session, run.score_set, run.backend
    found = outcomes_without_contacts(run, run.source, period)
    segments = record_outcomes(run, period, found)
    scores, outcomes = backend.saved(score_set, period, "scores"), backend.saved(score_set, period, "outcomes")
    tallies = tally_scores(backend, scores, segments, outcomes, run.setup)
    save_evidence(score_set, tallies.steps, version, period)
    earlier = periods_before(score_set, period, YEARS_COMPARED * IN_A_YEAR[period.every])
    findings = judge(session, tallies, stored_evidence(score_set, version, earlier), run.setup, found.contacts)
    session.run("scores/checks/record.save", tables=score_set.tables, period=period, findings=vars(findings))


def record_outcomes(run: Run, period: Period, outcomes: Outcomes) -> Relation:
    """Save the outcomes of the period's published categories, and return every segment that now has them.

    A category whose outcomes the source leaves out stays as it was.
    """
    tables, feed = run.score_set.tables, run.source.feeds[period]
    marked = run.session.rows(
        "scores/checks/record.mark", tables=tables, period=period, feed=feed, categories=outcomes.categories
    )
    categories = [category for (category,) in marked]
    rows = run.backend.view(
        "scores/checks/record.of_categories",
        outcomes=run.source.as_scored(period, outcomes.rows),
        categories=categories,
    )
    run.backend.save_outcomes(run.score_set, period, rows)
    return run.session.keep("scores/checks/record.checked_segments", tables=tables, period=period)


def judge(
    session: Session, tallies: Tallies, history: Relation, setup: Setup, contacts: Relation | None = None
) -> Findings:
    """`history` is the same model's evidence of earlier periods."""
    lifts = check_lifts(session, tallies, setup)
    bands = session.keep("scores/checks/bands", tallies=tallies.by_rank)
    health = session.keep(
        "scores/checks/health",
        steps=tallies.steps,
        counting=tallies.by_counting,
        history=history,
        lifts=lifts,
        bands=bands,
        tallies=tallies.by_rank,
        contacts=session.keep("scores/contacted.by_segment", contacts=contacts),
    )
    return Findings(lifts, bands, health)


def check_lifts(session: Session, tallies: Tallies, setup: Setup) -> Relation:
    return session.keep("scores/checks/lifts", tallies=tallies.by_rank, target=setup.definition)
