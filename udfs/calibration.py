"""Turn a classifier's margins into probabilities."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

METHODS = ("sigmoid", "isotonic")
DATA_OVER_PENALTY = 10  # It scales the weights, since scikit-learn's releases name the penalty differently.


@dataclass(frozen=True)
class Calibration:
    """A map that never falls: expit(slope * margin + intercept), or straight lines through the knots if it has any.

    Only a model of lift scores from format 3 has a `floor`, from which its sigmoid starts.
    """

    slope: float = 1.0
    intercept: float = 0.0
    margins: Sequence[float] = ()
    rates: Sequence[float] = ()
    floor: float = 0.0

    def __call__(self, margin: np.ndarray) -> np.ndarray:
        margin = np.asarray(margin, np.float64)
        if self.margins:
            return np.interp(margin, self.margins, self.rates)
        return self.floor + (1 - self.floor) * expit(self.slope * margin + self.intercept)

    @classmethod
    def fit(
        cls, margin: np.ndarray, outcome: np.ndarray, weight: np.ndarray | None = None, method: str = "sigmoid"
    ) -> "Calibration":
        """Fit to rows that the classifier never saw. An outcome may be a rate, weighted by its number of rows."""
        from scipy.linalg import LinAlgWarning
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.isotonic import IsotonicRegression  # Slow to import, and scoring does not need it.
        from sklearn.linear_model import LogisticRegression

        if method not in METHODS:
            raise ValueError(f"Calibration is sigmoid or isotonic, not {method!r}.")
        margin, outcome = np.asarray(margin, np.float64), np.asarray(outcome, np.float64)
        weight = np.ones(len(margin)) if weight is None else np.asarray(weight, np.float64)
        hits, misses = weight @ outcome, weight @ (1 - outcome)
        if hits <= 0 or misses <= 0:
            return cls(0.0, float(logit((hits + 0.5) / (hits + misses + 1))))
        flat = cls(0.0, float(np.log(hits / misses)))
        if np.ptp(margin) == 0:
            return flat
        if method == "isotonic":
            steps = IsotonicRegression().fit(margin, outcome, weight)
            return cls(margins=steps.X_thresholds_.tolist(), rates=steps.y_thresholds_.tolist())
        centre, spread = margin.mean(), margin.std()
        # Each row counts as a hit and as a miss, in proportion. The penalty keeps separable classes finite.
        # Where Newton's method stalls, scikit-learn finishes with another, and its note of that is of no use to a user.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.simplefilter("ignore", LinAlgWarning)
            line = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(
                np.tile((margin - centre) / spread, 2)[:, None],
                np.repeat([1, 0], len(margin)),
                DATA_OVER_PENALTY * np.concatenate([weight * outcome, weight * (1 - outcome)]),
            )
        slope = float(line.coef_[0, 0] / spread)
        return cls(slope, float(line.intercept_[0] - slope * centre)) if slope > 0 else flat
