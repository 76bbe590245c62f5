"""The models that liftdb is measured against. Each learns from (x, treated, y) and predicts the effect for `new`.

Their trees are shallow with large leaves, as noisy effects need.
"""

import logging
import warnings

import numpy as np
import pandas as pd
from causalml.inference.meta import BaseRRegressor, BaseXRegressor
from econml.dml import CausalForestDML, LinearDML
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier, XGBRegressor

logging.getLogger("causalml").setLevel(logging.ERROR)
warnings.simplefilter("ignore")


def numbers(features: pd.DataFrame, training: np.ndarray) -> np.ndarray:
    """One-hot encode text, and fill gaps with the training median, which EconML needs."""
    coded = pd.get_dummies(features, drop_first=True).astype(float)
    return coded.fillna(coded[training].median()).to_numpy()


def outcome_trees():
    return XGBRegressor(n_estimators=150, max_depth=3, learning_rate=0.05, min_child_weight=50, n_jobs=1)


def _effect_trees(min_child_weight=200):
    return XGBRegressor(n_estimators=60, max_depth=3, learning_rate=0.05, min_child_weight=min_child_weight, n_jobs=1)


def klosterman(x, treated, y, new):
    is_binary = np.isin(y, (0, 1)).all()
    settings = {"learning_rate": 0.1, "max_depth": 6, "min_child_weight": 100, "gamma": 0.1, "n_estimators": 100}
    model = XGBClassifier(eval_metric="auc") if is_binary else XGBRegressor()
    model.set_params(**settings, early_stopping_rounds=30, n_jobs=1)
    x_fit, x_stop, y_fit, y_stop = train_test_split(np.c_[x, treated], y, test_size=0.2, random_state=0)
    model.fit(x_fit, y_fit, eval_set=[(x_stop, y_stop)], verbose=False)
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if is_binary else model.predict
    return predict(np.c_[new, np.ones(len(new))]) - predict(np.c_[new, np.zeros(len(new))])


def causalml_x(x, treated, y, new):
    outcome, effect = outcome_trees, _effect_trees
    model = BaseXRegressor(None, outcome(), outcome(), effect(), effect())
    model.fit(X=x, treatment=treated, y=y, p=np.full(len(y), treated.mean()))
    return model.predict(X=new, p=np.full(len(new), treated.mean())).ravel()


def causalml_r(x, treated, y, new):
    effect = _effect_trees(200 * treated.var())  # Its rows are weighted by the squared residual of the arm.
    model = BaseRRegressor(outcome_learner=outcome_trees(), effect_learner=effect, random_state=0)
    model.cv_n_jobs = 1
    model.fit(X=x, treatment=treated, y=y, p=np.full(len(y), treated.mean()), verbose=False)
    return model.predict(new).ravel()


def _nuisance():
    return {"model_y": outcome_trees(), "model_t": DummyClassifier(), "discrete_treatment": True, "random_state": 0}


def econml_forest(x, treated, y, new):
    model = CausalForestDML(**_nuisance(), n_estimators=200, min_samples_leaf=100, inference=False, n_jobs=1)
    return model.fit(y, treated, X=x, inference=None).effect(new)


def econml_linear(x, treated, y, new):
    return LinearDML(**_nuisance()).fit(y, treated, X=x, inference=None).effect(new)


PEERS = {
    "Klosterman S": klosterman,
    "causalml X": causalml_x,
    "causalml R": causalml_r,
    "EconML forest": econml_forest,
    "EconML linear": econml_linear,
}
