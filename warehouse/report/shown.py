"""A score set as the report shows it: its words, and as much of it as there is room for."""

import datetime
from dataclasses import dataclass, replace

from liftdb.scores.published import excluded_periods
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period
from liftdb.terms.setup import stored_setup

# What keeps the page under 10 MB. The sets on a page share each allowance evenly.
RUNGS = 200_000
SEGMENT_PERIODS_IN_DETAIL = 3_000
SEGMENT_PERIODS_OF_HISTORY = 40_000
FEWEST_PERIODS = 2  # The current one, and the one that was last checked.

# For each target: what a forecast counts, and the question that the scores answer.
WORDS = {
    "purchase": ("buyers", "Who will buy"),
    "spend": ("spend", "Who will spend most"),
    "lapse": ("lapses", "Who will stop buying"),
}
WORDS_FOR_THE_USERS_OUTCOME = ("conversions", "Who will convert")


@dataclass(frozen=True)
class ShownSet:
    """A limit that is None leaves nothing out."""

    score_set: ScoreSet
    name: str
    every: str
    is_amount: bool
    unit: str
    question: str
    excluded: tuple[datetime.date, ...]
    rungs: int = RUNGS
    segments: Relation | None = None
    segments_shown: int = 0
    segments_in_all: int = 0
    detail_since: datetime.date | None = None
    history_since: datetime.date | None = None

    @property
    def label(self) -> str:
        return f"{self.question}, by {self.every}" + ("" if self.score_set.is_default else f" ({self.name})")

    @property
    def is_lapse(self) -> bool:
        return self.unit == "lapses"

    @property
    def top(self) -> str:
        """The word for those with the highest scores."""
        return "riskiest" if self.is_lapse else "best"

    def period(self, first_day: datetime.date) -> Period:
        return Period(first_day, self.every)

    def period_name(self, first_day: datetime.date) -> str:
        return f"{first_day:%B %Y}" if self.every == "month" else str(self.period(first_day))

    def column(self, name: str) -> str:
        """Return what CustomerScores calls one of its later columns, whose name the customer table may have taken."""
        taken = [column.lower() for column in self.score_set.setting("customer_columns") or []]
        return f"Score{name}" if name.lower() in taken else name


def whole_set(score_set: ScoreSet) -> ShownSet:
    setup = stored_setup(score_set)
    unit, question = WORDS[setup.target] if setup.kind == "transactions" else WORDS_FOR_THE_USERS_OUTCOME
    excluded = tuple(sorted(period.first_day for period in excluded_periods(score_set)))
    return ShownSet(score_set, score_set.name, setup.every, setup.definition.is_amount, unit, question, excluded)


def fitted_to_page(shown: ShownSet, sets: int) -> ShownSet:
    """Leave out the oldest periods and, if that is not enough, the segments that matter least."""
    session, detail = shown.score_set.session, SEGMENT_PERIODS_IN_DETAIL // sets
    with session.public_views(shown.name):
        [(segments, periods)] = session.rows("report/shown.size")
        room = min(segments, max(detail // FEWEST_PERIODS, 1))
        kept = session.keep("report/shown.segments", shown=shown, room=room) if room < segments else None

    def since(segment_periods: int) -> datetime.date | None:
        count = max(segment_periods // room, FEWEST_PERIODS)
        return periods[count - 1] if count < len(periods) else None

    return replace(
        shown,
        rungs=RUNGS // sets,
        segments=kept,
        segments_shown=room,
        segments_in_all=segments,
        detail_since=since(detail),
        history_since=since(SEGMENT_PERIODS_OF_HISTORY // sets),
    )
