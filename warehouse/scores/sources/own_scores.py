"""The user's own raw scores as a source. liftdb only calibrates and standardizes them."""

from collections import Counter
from collections.abc import Sequence

from liftdb.inputs.features import require_number_column
from liftdb.inputs.sources import Source
from liftdb.scores.backends.backend import Backend
from liftdb.scores.evidence import stored_evidence
from liftdb.scores.published import Published
from liftdb.scores.sources.own_rows import OwnRows
from liftdb.scores.sources.source import Candidates, Outcomes
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.score_model import ScoreModel


class OwnScores(OwnRows):
    brings_raw_scores = True

    def __init__(self, backend: Backend, score_set: ScoreSet, setup: Setup, table: Source) -> None:
        super().__init__(backend, score_set, setup, table)
        self._read: set[Period] = set()  # The periods whose outcomes this run has taken.

    @classmethod
    def require_columns(cls, session: Session, setup: Setup, table: Source) -> None:
        super().require_columns(session, setup, table)
        require_number_column(session, table, "RawScore")

    def volumes(self) -> dict[Period, int]:
        """The table may hold only the new period, so the earlier ones count as they were published."""
        published: Counter[Period] = Counter()
        for first_day, _, size in self.session.rows("scores/published.sizes", tables=self.score_set.tables):
            published[Period(first_day, self.setup.every)] += size
        newest = max(self.feeds)
        return {**published, newest: self.feeds[newest].volume}

    def outcomes(self, period: Period) -> Outcomes:
        self._read.add(period)
        return super().outcomes(period)

    def counts(self, coming: Period, periods: Sequence[Period], candidates: Candidates, model: ScoreModel) -> Relation:
        """The table may hold only the new period, so the earlier ones are read from their evidence."""
        steps = stored_evidence(self.score_set, 0, periods)
        return self.backend.collect("scores/sources/own_rows.counts_of_evidence", steps=steps, model=model)

    def has_news_of(self, period: Period, published: Published) -> bool:
        """Whatever outcomes the user gives are news, once."""
        return period not in self._read
