"""Learn an arm's models: first on the training rows, to be judged, and then on all rows, to score."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from liftdb.sql import listing
from liftdb.udfs.uplift.screen import screen
from liftdb.udfs.uplift.training import LEARNERS, eliminate_features, train
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import Predictor
from liftdb.uplift.options import Options
from liftdb.uplift.outcomes import Expected
from liftdb.uplift.sample import Sample

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Learned:
    """The arrays have a value for each sampled row."""

    left_out: dict[str, str]  # The features that were dropped, and why.
    predictions: dict[str, np.ndarray]  # Each learner's, from the training rows.
    unseen: np.ndarray  # The chosen learner's, by a model that never saw the row.
    expected: Expected
    training: Trial
    is_training: np.ndarray
    whole: Trial  # The training rows, then the held-out ones.
    uplift: Predictor  # From the whole.
    seen: np.ndarray  # Its predictions.


def learn(everyone: Trial, sample: Sample, arm: str, options: Options) -> Learned:
    is_training, is_held_out = sample.pair(arm) & ~sample.held_out, sample.pair(arm) & sample.held_out
    log.info(
        "Training the model of the arm %r on %s rows and %d features.",
        arm,
        f"{is_training.sum():,}",
        len(everyone.features),
    )
    everyone, left_out = _narrow(everyone, is_training, options)
    training = everyone.take(is_training)
    judged, out_of_fold = train(options.learner, training)
    predictions = {options.learner: judged(everyone.values)}
    unseen = np.copy(predictions[options.learner])
    unseen[is_training] = out_of_fold

    rows = np.concatenate([np.flatnonzero(is_training), np.flatnonzero(is_held_out)])
    whole = replace(everyone.take(rows), earlier=training)
    uplift, expected = LEARNERS[options.learner](whole), Expected.of(whole, rows, everyone.values)
    seen = uplift(everyone.values)

    for learner in options.compare:
        if learner not in predictions:
            predictions[learner] = LEARNERS[learner](training)(everyone.values)
    return Learned(left_out, predictions, unseen, expected, training, is_training, whole, uplift, seen)


def _narrow(everyone: Trial, is_training: np.ndarray, options: Options) -> tuple[Trial, dict[str, str]]:
    steps = {"the table is wide, and it showed no link to the outcome or the effect": screen}
    if options.select_features:
        steps["feature selection dropped it"] = lambda trial: eliminate_features(options.learner, trial)
    left_out: dict[str, str] = {}
    for reason, choose in steps.items():
        kept = choose(everyone.take(is_training))
        left_out |= {feature.name: reason for column, feature in enumerate(everyone.features) if column not in kept}
        everyone = everyone.keep(kept)
    if left_out or options.select_features:
        log.info("Feature selection kept %s.", listing((feature.name for feature in everyone.features), 20))
    return everyone, left_out
