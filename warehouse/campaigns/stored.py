"""The lists that the warehouse holds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from liftdb.campaigns.window import Window
from liftdb.sql import InputError, definition, listing
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup, stored_setup


@dataclass(frozen=True)
class StoredList:
    """A row of _liftdb.lists, which explains the fields."""

    name: str
    kind: str
    score_set: ScoreSet | None  # None once the set is dropped.
    period: Period
    window: Window
    target: Any  # Its definition in sql/targets/.
    setup: Setup | None
    categories: Sequence[str] | None
    outcome: str | None
    is_foreign: bool
    is_measured: bool
    stamp: int | None
    is_late: bool
    query: str | None
    holdout: float
    seed: int
    offers: Sequence[str] | None
    choice: str | None
    file_columns: Sequence[str] | None

    @property
    def counts_purchases(self) -> bool:
        """Whether transactions measure it, and not the outcomes of its set's own rows."""
        return self.setup is not None and self.setup.reads_purchases

    @property
    def is_waiting(self) -> bool:
        return not (self.is_measured or self.outcome or self.is_foreign)


def stored_lists(session: Session) -> dict[str, StoredList]:
    rows = session.run("campaigns/lists.stored")
    names = [column[0] for column in rows.description]
    return {row[0]: _read(session, dict(zip(names, row, strict=True))) for row in rows.fetchall()}


def stored_list(session: Session, name: str) -> StoredList:
    if name not in (lists := stored_lists(session)):
        raise InputError(f"There is no list {name!r}. Found: {listing(lists)}.")
    return lists[name]


def lists_of(score_set: ScoreSet) -> list[StoredList]:
    return [each for each in stored_lists(score_set.session).values() if each.score_set == score_set]


def setups_in_use(session: Session) -> list[Setup]:
    """Return each setup of purchases that a set or a list reads by."""
    of_lists = [stored.setup for stored in stored_lists(session).values() if stored.setup and stored.score_set]
    return [setup for setup in [*map(stored_setup, sets_in_use(session)), *of_lists] if setup.reads_purchases]


def members_of(*names: str) -> str:
    """Return the lists' rows of _liftdb.list_members that count in their results, as a template reads them."""
    return f"(from {definition('lib/lists').rows_of_all('list_members', names)} where not is_listed_twice)"


def change_list(session: Session, name: str, **values: object) -> None:
    session.run("campaigns/lists.change", name=name, values=values)


def scored_categories(score_set: ScoreSet, period: Period) -> list[str]:
    """Return the categories of a period or, if it is not published, of the latest that is."""
    rows = score_set.session.rows("campaigns/making/members.categories", tables=score_set.tables, period=period)
    return [category for (category,) in rows]


def definition_now(score_set: ScoreSet, period: Period) -> dict[str, object]:
    """Return the columns of _liftdb.lists that say what measures a list, as the set has them today."""
    setup = score_set.setting("scores")
    return {"definition": setup and json.dumps(setup), "categories": scored_categories(score_set, period) or None}


def show_results(session: Session, name: str | None) -> pd.DataFrame:
    with session.public_views():
        return session.frame("campaigns/lists.show", name=name)


def _read(session: Session, row: dict[str, Any]) -> StoredList:
    period, sent, days = Period(row.pop("period"), row.pop("every")), row.pop("sent"), row.pop("days")
    set_name, setup, target = row.pop("score_set"), row.pop("definition"), row.pop("target")
    return StoredList(
        score_set=set_name and ScoreSet(session, set_name),
        period=period,
        window=Window(sent, days, is_dated=True) if sent else Window.of(period),
        target=definition(f"targets/{target}"),
        setup=setup and Setup(**json.loads(setup)),
        **row,
    )
