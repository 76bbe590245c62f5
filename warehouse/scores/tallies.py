"""Set rankings beside what happened. The tallies are small, and every curve and check is made from them."""

from dataclasses import dataclass

from liftdb.scores.backends.backend import Backend, Parts
from liftdb.scores.scoring import Ranker, score
from liftdb.scores.setup import Setup
from liftdb.scores.sources.source import Candidates
from liftdb.store.relations import Relation
from liftdb.store.session import Session


@dataclass(frozen=True)
class Tallies:
    by_rank: Relation
    by_counting: Relation  # For the rule that any model must beat: rank by the number of past purchases.
    steps: Relation  # `by_rank` as evidence: one row per segment and position.


def tally_scores(backend: Backend, scores: Parts, segments: Relation, outcomes: Parts, setup: Setup) -> Tallies:
    """Tally standardized scores. Only those of the `segments`, which have their sizes, count."""
    outcomes = backend.beside(cap_amounts(backend, outcomes, setup), scores, segments)
    given = {"rows": scores, "segments": segments, "outcomes": outcomes, "target": setup.definition}
    by_rank = backend.collect("scores/tally.by_rank", **given, standardized=True)
    return _tallies(backend.session, by_rank, backend.collect("scores/tally.by_counting", **given))


def rehearse(backend: Backend, candidates: Candidates, outcomes: Parts, ranker: Ranker, setup: Setup) -> Tallies:
    """Score candidates whose outcomes are known, without keeping the scores, and tally the ranking."""
    scored, outcomes = score(backend, candidates, ranker), cap_amounts(backend, outcomes, setup)
    ranked = backend.rank(scored, candidates.sizes)
    given = {"segments": candidates.segments, "target": setup.definition}
    beside_ranks = backend.beside(outcomes, ranked, candidates.segments)
    by_rank = backend.collect("scores/tally.by_rank", **given, rows=ranked, outcomes=beside_ranks, standardized=False)
    by_counting = backend.collect("scores/tally.by_counting", **given, rows=scored, outcomes=outcomes)
    return _tallies(backend.session, by_rank, by_counting)


def cap_amounts(backend: Backend, outcomes: Parts, setup: Setup) -> Parts:
    """Return the outcomes with any very large spend cut down, so that it decides no curve, floor or verdict."""
    if not setup.definition.is_amount:
        return outcomes
    caps = backend.session.keep("scores/tally.caps", amounts=backend.collect("scores/tally.amounts", outcomes=outcomes))
    return backend.view("scores/tally.capped", outcomes=outcomes, caps=caps)


def mean_auc(session: Session, steps: Relation) -> float | None:
    return session.value("scores/checks/ranking.mean_auc", steps=steps)


def _tallies(session: Session, by_rank: Relation, by_counting: Relation) -> Tallies:
    return Tallies(by_rank, by_counting, session.keep("scores/evidence.steps", tallies=by_rank))
