"""What the report is made of: sections of charts and tables, each drawn from one query in sql/report/."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import altair as alt

from liftdb.report.marks import STYLE
from liftdb.store.session import Session

Row = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    """`keys` are the columns by which the reader's choice picks its rows. With no rows, the page shows `absent`."""

    name: str
    title: str
    reading: str
    query: str
    keys: tuple[str, ...]
    absent: str = ""


@dataclass(frozen=True, kw_only=True)
class Chart(Figure):
    draw: Callable[[], alt.LayerChart]

    def build(self, data: alt.Data, subtitle: str = "") -> alt.LayerChart:
        title = alt.Title(self.title, subtitle=subtitle)
        return self.draw().properties(data=data, title=title, description=self.reading, config=alt.Config(**STYLE))


@dataclass(frozen=True, kw_only=True)
class Table(Figure):
    columns: dict[str, tuple[str, str]]  # Each column's heading and format: ".2f", ".1%", or "" for text.


@dataclass(frozen=True)
class Section:
    """`choices` queries what can be chosen, default first, with any Caution. `selectors` labels its keys."""

    name: str
    title: str
    about: str
    choices: str
    selectors: dict[str, str]
    figures: list[Chart | Table]


def records(session: Session, query: str, choice: Row | None = None, since: str | None = None) -> list[Row]:
    return session.arrow("report/rows", query=query, choice=choice or {}, since=since).to_pylist()
