"""What a step may ask of a back end. A back end holds no step: it only runs the templates that it is handed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from liftdb.inputs.sources import Source
from liftdb.sql import render
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.udfs.scores.score_model import ScoreModel
from liftdb.udfs.scores.spline import Splines


@dataclass(frozen=True)
class Parts:
    """Rows as many as the customers or more, in parts that are computed apart. Each is what goes after `from`."""

    each: tuple[str, ...]

    @classmethod
    def whole(cls, rows: object) -> "Parts":
        return cls((str(rows),))


class Backend(ABC):
    """A template runs once for each part of the Parts that it is given. A Relation, or a lone part, goes to all.

    So do a model and splines, which the template gets as the number to hand to their UDF.
    """

    def __init__(self, session: Session) -> None:
        self.session = session

    def view(self, template: str, /, **parameters: object) -> Parts:
        """Return a query's rows without computing them yet."""
        count = max((len(value.each) for value in parameters.values() if isinstance(value, Parts)), default=1)
        queries = []
        for part in range(count):
            own = {name: self._in_part(value, part) for name, value in parameters.items()}
            queries.append(f"({render(template, **own)}\n)")
        return Parts(tuple(queries))

    def _in_part(self, value: object, part: int) -> object:
        if isinstance(value, Parts):
            return value.each[part if len(value.each) > 1 else 0]
        if isinstance(value, ScoreModel | Splines):
            return self.session.argument(value)
        return self.reach(value) if isinstance(value, Relation) else value

    @abstractmethod
    def reach(self, relation: Relation) -> str:
        """Return how a part reads one of the session's small relations."""

    @abstractmethod
    def keep(self, template: str, /, **parameters: object) -> Parts:
        """Compute a query's rows, for several later steps to read."""

    @abstractmethod
    def collect(self, template: str, /, **parameters: object) -> Relation:
        """Return the rows from all parts, which must be few, to the session."""

    def fetch(self, template: str, /, **parameters: object) -> pa.Table:
        """Return the rows from all parts, which must be few, to Python."""
        with self.session.scope():
            return self.session.con.table(self.collect(template, **parameters).name).to_arrow_table()

    @abstractmethod
    def read(self, table: Source) -> Parts:
        """Return a table of the user's, in any parts."""

    @abstractmethod
    def by_customer(self, rows: Parts, like: Parts | None = None) -> Parts:
        """Put each customer's rows in one part: the same part that they have in `like`."""

    def by_category(self, rows: Parts, sizes: Mapping[str, int]) -> Parts:
        """Cut rows with a category into smaller parts, if they need it. `sizes` has the most rows of each category."""
        return rows

    @abstractmethod
    def rank(self, raw_scores: Parts, sizes: Mapping[str, int]) -> Parts:
        """Add rank, reached and size within each segment. `sizes` has the most rows of each category."""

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
    def save_customers(self, score_set: ScoreSet, period: Period, customers: Parts) -> None: ...

    @abstractmethod
    def saved(self, score_set: ScoreSet, period: Period, table: str) -> Parts:
        """Return a published period's "scores" or "outcomes", whichever back end saved them."""
