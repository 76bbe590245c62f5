"""What the layer above needs to hear about a score set, and can tell of it."""

from collections.abc import Iterable
from typing import Protocol

from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period


class Campaigns(Protocol):
    """`liftdb.campaigns.listener` is one."""

    def renew_results(self, score_set: ScoreSet, periods: Iterable[Period], *, force: bool) -> None:
        """These periods' outcomes were just recorded."""

    def follow_setup(self, score_set: ScoreSet) -> None:
        """The set's settings were just saved."""

    def follow_withdrawal(self, score_set: ScoreSet) -> None:
        """Some of its periods were just removed."""

    def release_lists(self, score_set: ScoreSet) -> None:
        """The set is about to be dropped."""

    def lists_behind_broken_promises(self, score_set: ScoreSet, period: Period) -> list[str]: ...
