"""What the refresh asks of a source: which periods are whole, who is a candidate, and what happened."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from liftdb.inputs.sources import Source
from liftdb.purchases.calendar import Feed
from liftdb.purchases.engine import Parts
from liftdb.purchases.features import Features
from liftdb.scores.backends.backend import Backend
from liftdb.scores.published import Published
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.scores.score_model import ScoreModel


@dataclass(frozen=True)
class Candidates:
    """Who is to be scored in a period, with what is known of them before it."""

    rows: Parts  # segment, customer, place, category, past_purchases, last_purchase, and the struct `inputs`.
    segments: Relation  # segment, market, category.
    sizes: Mapping[str, int]  # The most rows that each category has, in order.
    customers: Parts  # Every customer in the rows of this or an earlier period, with their digest.
    features: Mapping[str, Parts | Relation] = field(default_factory=dict)  # By their table behind ScoreFeatures.
    sums: Features | None = None  # Of the purchases, where the source has those.
    among: Callable[[Parts], Parts] | None = None  # Gives just some pairs' rows, where the others are dear to compute.
    of_categories: Callable[[Sequence[str]], Parts] | None = None  # The same for a run of the categories.


@dataclass(frozen=True)
class Outcomes:
    """What happened in a period."""

    rows: Parts  # category, customer, outcome and spend. No row means no purchase, and a NULL outcome unknown.
    categories: Sequence[str] | None = None  # Those whose outcomes are in, unless all are.


@dataclass(frozen=True)
class Saved:
    """A period's saved scores, and what made them."""

    rows: Parts
    segments: Relation  # segment, market, category and size.
    promises: Relation
    features: Sequence[Feature]  # What the model read.


class ScoreSource(ABC):
    """One way in. Its class methods serve `scores setup`, and an instance reads the user's table as it is now."""

    history_needed: ClassVar[str]  # For a message, such as "three {every}s of purchases".
    start_feature: ClassVar[str | None] = None  # The feature whose logistic line the ranker starts from.
    brings_raw_scores: ClassVar[bool] = False
    runs_on_spark: ClassVar[bool] = False

    feeds: dict[Period, Feed]  # The periods that have data, oldest first.

    def __init__(self, backend: Backend, score_set: ScoreSet, setup: Setup, table: Source) -> None:
        self.backend, self.session, self.score_set, self.setup = backend, backend.session, score_set, setup
        self.table = table
        self.require_columns(self.session, setup, table)

    @classmethod
    @abstractmethod
    def resolve(
        cls, session: Session, asked: Setup, table: Source, customers: Source | None, features: Sequence[str]
    ) -> Setup:
        """Return the settings with the columns that are particular to this way in found, and the features vetted."""

    @classmethod
    @abstractmethod
    def require_columns(cls, session: Session, setup: Setup, table: Source) -> None:
        """Refuse a table that lacks a column of the setup, or holds the wrong type in one."""

    @abstractmethod
    def candidates(self, period: Period) -> Candidates: ...

    @abstractmethod
    def outcomes(self, period: Period) -> Outcomes: ...

    @abstractmethod
    def counts(self, coming: Period, periods: Sequence[Period], candidates: Candidates, model: ScoreModel) -> Relation:
        """Return the customers and conversions by period and category, in those of the periods whose outcomes are in.

        `past` in volume.sql names the other columns that a source may give. Where the user chooses each period's
        rows, their rates say little alone, so those sources add the conversions that the model `expected`.
        """

    @abstractmethod
    def next_period(self) -> Period:
        """Return the period to score when none is named."""

    @abstractmethod
    def doubt_about(self, period: Period) -> str | None:
        """Return why the data behind a period's scores looks partial or odd, if it does."""

    def sample(self, customers: Parts, share: float, through: Period) -> "ScoreSource":
        """Return this source for a random share of the customers, or whole if that would save it no work."""
        return self

    def volumes(self) -> dict[Period, int]:
        """Return the row counts of the periods that another can be compared with."""
        return {period: feed.volume for period, feed in self.feeds.items()}

    def periods_to_learn_from(self) -> list[Period]:
        return [period for period, feed in self.feeds.items() if feed.is_whole]

    def doubt_about_history(self) -> str | None:
        """Return a reason if the data behind the current scores has other ids or codes now."""
        return None

    def note_history(self, period: Period) -> None:  # noqa: B027  (Only purchases have one.)
        """Remember the data behind a period that has become the current one."""

    def as_scored(self, period: Period, outcomes: Parts) -> Parts:
        """Return a published period's outcomes under the ids and the codes that it was scored under."""
        return outcomes

    def has_news_of(self, period: Period, published: Published) -> bool:
        """Return whether to check a period again. With fewer rows, it may only have been trimmed from the table."""
        return self.feeds[period].volume > (published.checked_volume or 0)

    def has_new_features(self, trained_on: Sequence[Period], could_train_on: Sequence[Period]) -> bool:
        """Return whether a new model could learn from features that the last one had hardly seen."""
        return False

    def advise(self, candidates: Candidates) -> None:  # noqa: B027  (A source need not add anything.)
        """At setup and at each refresh, say if other settings would suit these candidates better."""

    def describe(self, candidates: Candidates) -> None:  # noqa: B027
        """At setup, say what the user should know about their data, or refuse it."""

    def review(self, period: Period, candidates: Candidates, scored: Saved) -> None:  # noqa: B027
        """After scoring, warn if the rows are unlike those that the model and the curves know."""
