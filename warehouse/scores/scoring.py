"""From candidates to LiftScores: score each row, rank it in its segment, and read its promise off the spline."""

from dataclasses import dataclass

from liftdb.scores.backends.backend import Backend, Parts
from liftdb.scores.promises import Promises, no_seasons
from liftdb.scores.setup import Setup
from liftdb.scores.sources.source import Candidates
from liftdb.store.relations import Relation
from liftdb.udfs.scores.score_model import ScoreModel


@dataclass(frozen=True)
class Ranker:
    """A model as a step uses it."""

    name: str  # What the UDFs call it.
    model: ScoreModel
    version: int = 0  # 0 is the user's own raw scores, or a labelled table's model.


def score(backend: Backend, candidates: Candidates, ranker: Ranker) -> Parts:
    """Return the candidates with their raw score and their rank."""
    return backend.rank(raw_scores(backend, candidates, ranker), candidates.sizes)


def raw_scores(backend: Backend, candidates: Candidates, ranker: Ranker) -> Parts:
    backend.session.registry.models[ranker.name] = ranker.model
    return backend.view("scores/scoring.raw", candidates=candidates.rows, ranker=ranker)


def standardize(
    backend: Backend, ranked: Parts, segments: Relation, promises: Promises, ranker: Ranker, setup: Setup
) -> Parts:
    """Return the ranked rows with their Probability, LiftScore and LiftFloor."""
    backend.session.registry.curves.update(enumerate(promises.splines))  # Stored curves have names, not numbers.
    return backend.view(
        "scores/scoring.standardize",
        ranked=ranked,
        segments=segments,
        promises=promises.segments,
        seasons=promises.seasons or no_seasons(backend.session),
        ranker=ranker,
        drift=promises.drift,
        target=setup.definition,
    )


def with_sizes(backend: Backend, segments: Relation, scores: Parts) -> Relation:
    """Return the segments that have scores, with how many and the conversions that they expect."""
    sums = backend.collect("scores/scoring.sums", scores=scores)
    return backend.session.keep("scores/scoring.sized", segments=segments, sums=sums)
