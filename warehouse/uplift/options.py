"""How a fit is to model the effect. All of it is checked before any work is done."""

from dataclasses import dataclass
from typing import Any

from liftdb.sql import InputError, listing
from liftdb.udfs.calibration import METHODS
from liftdb.udfs.uplift.training import LEARNERS
from liftdb.uplift.parameters import check_parameters


@dataclass(frozen=True)
class Options:
    learner: str
    compare: list[str]
    param: dict[str, Any]
    calibrate: str | None
    select_features: bool
    holdout: float
    seed: int
    keep: list[str]

    def __post_init__(self) -> None:
        for learner in (self.learner, *self.compare):
            if learner not in LEARNERS:
                raise InputError(f"There is no learner {learner!r}. Choose from {listing(LEARNERS)}.")
        if self.calibrate not in (None, *METHODS):
            raise InputError(f"There is no calibration {self.calibrate!r}. Choose from {listing(METHODS)}.")
        if not 0 < self.holdout < 1:
            raise InputError(f"--holdout is the share of rows to hold out, between 0 and 1, not {self.holdout}.")
        check_parameters(self.param)
