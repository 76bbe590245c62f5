"""The test of targeting, on folds in sequence. benchmarks/uplift_targeting.py measures its level and power."""

from dataclasses import replace

import numpy as np
import uplift_designs
from uplift_designs import Design
from uplift_targeting import trial_of, without_models

from liftdb.udfs.uplift.sequence import folds_in_sequence, predict_in_sequence

PLAIN = Design(None)


def test_a_fold_is_predicted_from_earlier_outcomes_alone():
    trial, is_held_out = trial_of(uplift_designs.by_age(np.random.default_rng(0), 0.5, 0.2, 0.1), PLAIN)
    fold, expected = folds_in_sequence(trial, is_held_out), np.zeros(len(is_held_out))
    assert fold[is_held_out].min() > fold[~is_held_out].max()
    flipped = replace(trial, outcome=np.where(fold >= 4, 1 - trial.outcome, trial.outcome))
    before, after = (predict_in_sequence(each, fold, expected) for each in (trial, flipped))
    np.testing.assert_array_equal(before[fold <= 4], after[fold <= 4])
    assert not np.allclose(before[fold == 5], after[fold == 5])


def test_a_cluster_lies_in_one_fold():
    rows = uplift_designs.clusters(np.random.default_rng(0), 40)
    fold = folds_in_sequence(*trial_of(rows, Design(None, cluster="store")))
    assert rows.assign(fold=fold).groupby("store").fold.nunique().max() == 1
    assert rows.groupby(fold).arm.nunique().min() == 2


def test_a_difference_in_the_effect_is_found_and_one_in_the_outcome_is_not(open_db):
    rng, session = np.random.default_rng(0), open_db.store.session
    rows = uplift_designs.by_age(rng, 0.5, 0.2, 0.1)
    assert without_models(session, rows, PLAIN) > 0.025
    moved = rng.random(len(rows)) < 0.1 + 0.25 * ((rows.arm == "mail") & (rows.tenure < 40))
    assert without_models(session, rows.assign(outcome=moved), PLAIN) < 0.001


def test_a_small_control_in_which_nobody_happened_to_buy_is_no_evidence(open_db):
    rows = uplift_designs.by_age(np.random.default_rng(0), 0.95, 0.02, 0)  # Its control expects three buyers.
    unlucky = rows.assign(outcome=rows.outcome * (rows.arm == "mail"))
    assert without_models(open_db.store.session, unlucky, PLAIN) > 0.025
