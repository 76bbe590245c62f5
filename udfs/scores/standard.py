"""What turns ranked rows into LiftScores and chances."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from liftdb.udfs.scores.score_model import ScoreModel
from liftdb.udfs.scores.spline import Spline

Lines = tuple[np.ndarray, np.ndarray, np.ndarray]  # Where each segment's knots start, and all knots' x and y.


@dataclass(frozen=True)
class Standards:
    splines: Lines
    curves: Lines
    scores_are_chances: bool
    is_calibrated: bool  # A model of amounts has calibrated its chances already, since its raw score is made of them.

    @classmethod
    def of(cls, segments: Mapping[int, tuple[str, str, Spline]], model: ScoreModel) -> "Standards":
        """Take each segment's market, category and spline, by its number."""
        splines = {number: (spline.fractions, spline.lifts) for number, (_, _, spline) in segments.items()}
        curves = {
            number: (curve.margins, curve.log_odds)
            for number, (market, category, _) in segments.items()
            if (curve := model.curve_of(market, category))
        }
        count = max(segments, default=0) + 1
        return cls(_lines(splines, count), _lines(curves, count), model.scores_are_chances, bool(model.amount))

    def __call__(self, segments: np.ndarray, percentiles: np.ndarray, scores: np.ndarray) -> Sequence[np.ndarray]:
        """Return the rows' lifts and chances. A chance is NaN where there was nothing to calibrate on."""
        from liftdb.udfs.scores.kernels import lifts_and_chances  # Slow to import.

        given = self.scores_are_chances, self.splines, self.curves
        lifts, chances = lifts_and_chances(segments, percentiles, scores, *given)
        return lifts, scores if self.is_calibrated else chances


def _lines(knots: Mapping[int, tuple[Sequence[float], Sequence[float]]], count: int) -> Lines:
    each = [knots.get(number, ((), ())) for number in range(count)]
    xs, ys = (np.concatenate([np.asarray(own[side], np.float64) for own in each]) for side in (0, 1))
    return np.cumsum([0, *(len(own[0]) for own in each)]), xs, ys
