"""Test whether targeting beats random, on every row but the first fold's."""

import numpy as np
import pyarrow as pa

from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.uplift.sequence import folds_in_sequence, predict_in_sequence
from liftdb.udfs.uplift.trial import Trial


def judge_targeting(
    session: Session, trial: Trial, is_held_out: np.ndarray, expected: np.ndarray, modelled: np.ndarray
) -> Relation:
    """Return one row: the one-sided p-value, and how many rows gave it.

    `trial` is an arm and control with all their features. `expected` is each row's outcome as foretold whatever the
    arm, and `modelled` its effect by the model of the training rows. The held-out rows come after all those, so that
    model has a say in their folds, and finds what a sum of shapes cannot.
    """
    fold = folds_in_sequence(trial, is_held_out)
    predicted = predict_in_sequence(trial, fold, expected)
    rows_in_fold = np.bincount(fold)
    columns = {
        "fold": fold,
        "earlier": (rows_in_fold.cumsum() - rows_in_fold)[fold],
        "unit": np.arange(len(fold)) if trial.cluster is None else trial.cluster,
        "side": trial.treated.astype(np.int8),
        "mass": 1 / np.where(trial.treated, trial.propensity, 1 - trial.propensity),
        "predicted": predicted + np.where(is_held_out, modelled, 0),
        "remainder": trial.outcome - expected,
    }
    rows = session.take("sequence", pa.table(columns).filter(fold > 0))
    return session.keep("uplift/targeting", rows=rows, is_clustered=trial.cluster is not None)
