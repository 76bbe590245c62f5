"""The one place that knows which kinds of source there are."""

from liftdb.scores.sources.own_features import OwnFeatures
from liftdb.scores.sources.own_scores import OwnScores
from liftdb.scores.sources.source import ScoreSource
from liftdb.scores.sources.transactions import Transactions
from liftdb.terms.setup import Setup

SOURCES: dict[str, type[ScoreSource]] = {"transactions": Transactions, "features": OwnFeatures, "scores": OwnScores}


def source_class(setup: Setup) -> type[ScoreSource]:
    return SOURCES[setup.kind]
