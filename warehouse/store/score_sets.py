"""Where a score set lives in the file: its private tables, its public views, its settings and its models' names."""

from dataclasses import dataclass
from typing import Any

from liftdb.sql import definition
from liftdb.store.session import Session

DEFAULT_SET = "main"  # A set's views are in the schema of its name.


@dataclass(frozen=True)
class ScoreSet:
    """One setup with its models, curves, scores and checks. Sets share nothing but the loaded tables."""

    session: Session
    name: str = DEFAULT_SET

    @property
    def is_default(self) -> bool:
        return self.name == DEFAULT_SET

    @property
    def tables(self) -> str:
        """The schema of its private tables."""
        return "_liftdb" if self.is_default else f"_liftdb_set_{self.name}"

    @property
    def alias(self) -> str:
        """What the UDFs call its current model."""
        return "scores" if self.is_default else self.name

    @property
    def model_stem(self) -> str:
        """What its models' names start with. The version's number follows."""
        return f"{self.alias}_v"

    def own_name(self, name: str) -> str:
        """Return a name that no other set uses, for a setting, a curve or a labelled table's model."""
        return name if self.is_default else f"{self.name}/{name}"

    def setting(self, name: str) -> Any:
        return self.session.setting(self.own_name(name))

    def save_setting(self, name: str, value: object) -> None:
        self.session.save_setting(self.own_name(name), value)

    @property
    def is_set_up(self) -> bool:
        return bool(self.setting("scores"))

    @property
    def every(self) -> str:
        return (self.setting("scores") or {}).get("every", "month")

    @property
    def week_start(self) -> str:
        return (self.setting("scores") or {}).get("week_start", "monday")

    @property
    def target_name(self) -> str:
        return (self.setting("scores") or {}).get("target", "purchase")

    @property
    def target(self) -> Any:
        """Its definition in sql/targets/."""
        return definition(f"targets/{self.target_name}")

    @property
    def has_amounts(self) -> bool:
        setup = self.setting("scores") or {}
        return setup.get("kind") == "transactions" and bool(setup.get("amount"))

    @property
    def valuing_set(self) -> "ScoreSet | None":
        """The one set whose refresh values the customers: the one that has so far, or else the first with amounts."""
        able = [each for each in self.siblings if each.has_amounts]
        return next((each for each in able if each.name == self.session.setting("valuing_set")), next(iter(able), None))

    @property
    def siblings(self) -> list["ScoreSet"]:
        """Every set in the file, this one included."""
        return all_sets(self.session)


def all_sets(session: Session) -> list[ScoreSet]:
    """Return the default set, whose tables are there even if it is not set up, and then the named ones."""
    return [ScoreSet(session, name) for name in [DEFAULT_SET, *(session.setting("score_sets") or [])]]


def sets_in_use(session: Session) -> list[ScoreSet]:
    return [score_set for score_set in all_sets(session) if score_set.is_set_up]
