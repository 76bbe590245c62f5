"""The lift-score job: rank customers, promise a lift, and check the promise."""

from liftdb.scores.scores import Scores

__all__ = ["Scores"]
