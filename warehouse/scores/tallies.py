"""Set rankings beside what happened. The tallies are small, and every curve and check is made from them."""

from dataclasses import dataclass

from liftdb.purchases.engine import Parts
from liftdb.scores.backends.backend import Backend
from liftdb.scores.scoring import Ranker, score
from liftdb.scores.sources.source import Candidates
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.setup import Setup


@dataclass(frozen=True)
class Tallies:
    by_rank: Relation
    by_counting: Relation  # For the rule that any model must beat: rank by the number of past purchases.
    steps: Relation  # `by_rank` as evidence: one row per segment and position.


def tally_scores(backend: Backend, scores: Parts, segments: Relation, outcomes: Parts, setup: Setup) -> Tallies:
    """Tally standardized scores. Only those of the `segments`, which have their sizes, count."""
    return _tally(backend, scores, segments, outcomes, setup, standardized=True)


def rehearse(backend: Backend, candidates: Candidates, outcomes: Parts, ranker: Ranker, setup: Setup) -> Tallies:
    """Score candidates whose outcomes are known, without keeping the scores, and tally the ranking."""
    ranked = backend.rank(score(backend, candidates, ranker))
    return _tally(backend, ranked, candidates.segments, outcomes, setup, standardized=False)


def _tally(
    backend: Backend, rows: Parts, segments: Relation, outcomes: Parts, setup: Setup, *, standardized: bool
) -> Tallies:
    session, given = backend.session, {"segments": segments, "target": setup.definition}
    outcomes = backend.beside(cap_amounts(backend, outcomes, setup), rows, segments)
    cells = backend.collect("scores/tally.cells", **given, rows=rows, outcomes=outcomes, standardized=standardized)
    by_rank = session.keep("scores/tally.by_rank", **given, cells=cells, standardized=standardized)
    by_counting = session.keep("scores/tally.by_counting", **given, cells=cells)
    return Tallies(by_rank, by_counting, session.keep("scores/evidence.steps", tallies=by_rank))


def cap_amounts(backend: Backend, outcomes: Parts, setup: Setup) -> Parts:
    """Return the outcomes with any very large spend cut down, so that it decides no curve, floor or verdict."""
    if not setup.definition.is_amount:
        return outcomes
    caps = backend.session.keep("scores/tally.caps", amounts=backend.collect("scores/tally.amounts", outcomes=outcomes))
    return backend.view("scores/tally.capped", outcomes=outcomes, caps=caps)


def mean_auc(session: Session, steps: Relation) -> float | None:
    return session.value("scores/checks/ranking.mean_auc", steps=steps)
