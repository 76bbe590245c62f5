"""From candidates to LiftScores: score each row, rank it in its segment, and read its promise off the spline."""

from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.purchases.engine import Parts
from liftdb.scores.backends.backend import Backend, Scored
from liftdb.scores.promises import Promises
from liftdb.scores.sources.source import Candidates
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.score_model import ScoreModel
from liftdb.udfs.scores.spline import Spline
from liftdb.udfs.scores.standard import Standards


@dataclass(frozen=True)
class Ranker:
    """A model as a step uses it."""

    name: str  # What it is stored as.
    model: ScoreModel
    version: int = 0  # 0 is the user's own raw scores, or a labelled table's model.


def score(backend: Backend, candidates: Candidates, ranker: Ranker) -> Scored:
    """Return the candidates with their raw score."""
    is_amount = bool(ranker.model.amount)
    in_billionths = bool(ranker.model.forests) and not is_amount
    rows = backend.keep(
        "scores/scoring.raw",
        candidates=_in_batches(backend, candidates),
        is_amount=is_amount,
        model=ranker.model,
        has_trees=bool(ranker.model.forests),
    )
    sizes = backend.collect("scores/scoring.sizes", scored=rows, is_amount=is_amount)
    return Scored(rows, backend.session.keep("scores/scoring.whole_sizes", parts=sizes), in_billionths)


def _in_batches(backend: Backend, candidates: Candidates) -> Parts:
    def filtered(categories: Sequence[str]) -> Parts:
        return backend.view("scores/sources/candidates.of_categories", rows=candidates.rows, categories=categories)

    if len(batches := backend.batches(candidates.sizes)) == 1:
        return candidates.rows
    return Parts(tuple(str((candidates.of_categories or filtered)(batch)) for batch in batches))


def standardize(
    backend: Backend,
    scored: Scored,
    candidates: Candidates,
    ranker: Ranker,
    promises: Promises,
    setup: Setup,
    volumes: Relation | None = None,
) -> Parts:
    """Return the rows with their rank, Probability, LiftScore and LiftFloor. Without `volumes`, no chance shifts."""
    return backend.view(
        "scores/scoring.standardize",
        ranked=backend.rank(scored),
        segments=candidates.segments,
        sizes=scored.sizes,
        promises=promises.segments,
        standards=standards(backend.session, candidates, ranker, promises),
        volumes=volumes,
        drift=promises.drift,
        target=setup.definition,
    )


def standards(session: Session, candidates: Candidates, ranker: Ranker, promises: Promises) -> Standards:
    """A segment with no evidence promises a lift of 1."""
    rows = session.con.table(candidates.segments.name).select("segment, market, category").fetchall()
    each = {
        segment: (market, category, promises.splines.get((market, category), Spline()))
        for segment, market, category in rows
    }
    return Standards.of(each, ranker.model)


def with_sizes(backend: Backend, segments: Relation, scores: Parts) -> Relation:
    """Return the segments that have scores, with how many and the conversions that they expect."""
    sums = backend.collect("scores/scoring.sums", scores=scores)
    return backend.session.keep("scores/scoring.sized", segments=segments, sums=sums)
