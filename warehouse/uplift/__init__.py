"""The uplift job: learn from a campaign whose behaviour a contact changes, and decide whom to contact."""

from liftdb.uplift.uplift import Uplift

__all__ = ["Uplift"]
