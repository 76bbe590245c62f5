"""What to score and how: the settings that `scores setup` stores."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from liftdb.sql import InputError, definition, ident, listing, templates
from liftdb.terms.periods import WEEKDAYS

if TYPE_CHECKING:
    from liftdb.store.score_sets import ScoreSet

OTHER_CALENDARS = (
    "liftdb has no other calendar, such as 4-5-4 or 13 periods. Score by --every week, with --week-start for a retail "
    "week."
)
CHOICES = {
    "audience": ("all", "new", "lapsed"),
    "ranker": ("pooled", "per-category"),
    "calibration": ("sigmoid", "isotonic"),
    "every": ("week", "month", "quarter"),
    "week_start": WEEKDAYS,
    "target": tuple(template.removeprefix("targets/") for template in templates("targets")),
}
BESIDE_THE_MODEL = {"source", "customers", "customers_id", "real_ids", "min_customers", "min_conversions"}


@dataclass(frozen=True)
class Setup:
    """Stored as JSON, so a new field needs a default and a new format. Columns are held by their exact names."""

    kind: str  # A key of SOURCES in scores/sources/kinds.py.
    source: str | None = None
    customer: str = "CustomerId"
    date: str = ""  # Until it is resolved, empty means a column named for the period.
    category: str | None = None
    outcome: str = "Outcome"
    amount: str | None = None
    market: str | None = None
    market_in_customers: bool = False
    customers: str | None = None
    customers_id: str | None = None
    feature_columns: dict[str, bool] = field(default_factory=dict)  # Whether each is text.
    only: Sequence[str] = ()
    audience: str = "all"
    lapsed_days: int = 90
    ranker: str = "pooled"
    calibration: str = "sigmoid"
    min_customers: int = 100
    min_conversions: int = 25
    seed: int = 0
    real_ids: Sequence[str] = ()  # Never taken for placeholders.
    every: str = "month"
    target: str = "purchase"
    active_days: int | None = None  # Only those who bought anything in so many days are scored.
    date_sql: str | None = None  # Where `date` is an expression, and no column: its SQL.
    amount_sql: str | None = None
    where: str | None = None  # SQL that keeps the rows to read.
    week_start: str = "monday"
    category_sql: str | None = None

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            if getattr(self, option) not in choices:
                wrong = (
                    f"--{option.replace('_', '-')} must be one of {listing(choices)}, not {getattr(self, option)!r}."
                )
                raise InputError(f"{wrong} {OTHER_CALENDARS}" if option == "every" else wrong)
        if self.week_start != Setup.week_start and self.every != "week":
            raise InputError(f"--week-start goes with --every week, not {self.every}. {OTHER_CALENDARS}")
        if self.min_customers < 1 or self.min_conversions < 0 or self.lapsed_days < 1:
            raise InputError("--min-customers and --lapsed-days must be at least 1, and --min-conversions at least 0.")
        if self.active_days is not None and self.active_days < 1:
            raise InputError(
                f"--active-days must be at least 1, not {self.active_days}. Leave it out to score everyone."
            )

    @property
    def definition(self) -> Any:
        """The target's, in sql/targets/."""
        return definition(f"targets/{self.target}")

    @property
    def reads_purchases(self) -> bool:
        return self.kind == "transactions"

    @property
    def own_market(self) -> str | None:
        """The market's column, if it is in the source and not in the customer table."""
        return None if self.market_in_customers else self.market

    @property
    def recent_days(self) -> int | None:
        """Where the audience turns on who bought the category lately, how many days that is."""
        return self.lapsed_days if self.audience == "lapsed" or self.definition.audience(self) else None

    @property
    def reading(self) -> tuple[object, ...]:
        """What decides who bought what, when and for how much."""
        return self.kind, self.source, self.customer, self.date, self.category, self.amount, self.outcome, self.where

    @property
    def calendar(self) -> tuple[str, str]:
        return self.every, self.week_start

    @property
    def days_after_monday(self) -> int:
        return WEEKDAYS.index(self.week_start)

    @property
    def date_value(self) -> str:
        """SQL for a row's date, whether that is a column or an expression."""
        return self.date_sql or ident(self.date)

    @property
    def category_value(self) -> str | None:
        return self.category and (self.category_sql or ident(self.category))

    @property
    def amount_value(self) -> str | None:
        return self.amount and (self.amount_sql or ident(self.amount))

    def fits(self, recipe: str) -> bool:
        """Return whether a model trained under the stored settings `recipe` still serves."""
        return self._model_settings() == Setup(**json.loads(recipe))._model_settings()

    def _model_settings(self) -> str:
        settings = {name: value for name, value in asdict(self).items() if name not in BESIDE_THE_MODEL}
        if not self.recent_days:
            del settings["lapsed_days"]
        return json.dumps(settings)


def stored_setup(score_set: "ScoreSet") -> Setup:
    if not (stored := score_set.setting("scores")):
        if others := [other.name for other in score_set.siblings if other.is_set_up]:
            raise InputError(f"This warehouse has no default score set. Name one with --set: {listing(others)}.")
        raise InputError("Lift scores are not set up in this warehouse. Run `liftdb scores setup` first.")
    return Setup(**stored)


def has_purchases(score_set: "ScoreSet") -> bool:
    return score_set.is_set_up and stored_setup(score_set).reads_purchases
