"""What a step may ask of a back end. A back end holds no step: it only runs the templates that it is handed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from liftdb.purchases.engine import Engine, Parts
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.udfs.scores.score_model import ScoreModel
from liftdb.udfs.scores.standard import Standards
from liftdb.udfs.value.model import ValueModel


@dataclass(frozen=True)
class Scored:
    rows: Parts  # segment, customer, place, past_purchases, last_purchase, raw_score and, of an amount, chance.
    sizes: Relation  # segment and size, in order, with the lowest and highest of what Probability is made from.
    in_billionths: bool  # Whether every raw score is a chance with nine decimals, as a classifier's are.

    def size_of_each(self, session: Session) -> dict[int, int]:
        return dict(session.con.table(self.sizes.name).select("segment, size").fetchall())


class Backend(Engine, ABC):
    """An engine that can also rank and save. A template gets a model or standards as a number for their UDF."""

    def _in_part(self, value: object, part: int) -> object:
        if isinstance(value, ScoreModel | Standards | ValueModel):
            return self.session.argument(value)
        return super()._in_part(value, part)

    def batches(self, sizes: Mapping[str, int]) -> list[list[str]]:
        """Cut the categories, which have at most so many rows each, into those to score at once."""
        return [list(sizes)]

    def in_warehouse(self, rows: Parts) -> Parts:
        """Return a few rows for each customer as one part that the warehouse can read, with its numbers for keys."""
        return rows

    @abstractmethod
    def rank(self, scored: Scored) -> Parts:
        """Return the rows with their rank, and how many are `reached` at their score, within each segment."""

    @abstractmethod
    def beside(self, outcomes: Parts, scores: Parts, segments: Relation) -> Parts:
        """Return the outcomes in parts that match those of ranked scores."""

    @abstractmethod
    def save_scores(self, score_set: ScoreSet, period: Period, scores: Parts, segments: Relation) -> None: ...

    @abstractmethod
    def save_outcomes(self, score_set: ScoreSet, period: Period, outcomes: Parts) -> None: ...

    @abstractmethod
    def save_features(self, score_set: ScoreSet, features: Mapping[str, Parts | Relation]) -> None:
        """Keep the rows for each of the tables behind ScoreFeatures, if there is room for them."""

    @abstractmethod
    def save_customers(self, score_set: ScoreSet, period: Period, customers: Parts) -> None:
        """Keep the customer table's columns. These rows have a customer_id."""

    @abstractmethod
    def saved(self, score_set: ScoreSet, period: Period, table: str) -> Parts:
        """Return a published period's "scores" or "outcomes", whichever back end saved them."""
