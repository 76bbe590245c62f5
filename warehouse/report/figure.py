"""What the report is made of: sections of charts and tables, each drawn from one query in sql/report/."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import altair as alt

from liftdb.report.marks import STYLE

Row = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    """`keys` are the columns by which the reader's choice picks its rows. With no rows, the page shows `absent`.

    If that is None, the page leaves the figure out.
    """

    name: str
    title: str
    reading: str
    query: str
    keys: tuple[str, ...]
    absent: str | None = "There is too little data for this."


@dataclass(frozen=True, kw_only=True)
class Chart(Figure):
    draw: Callable[[], alt.LayerChart]

    def build(self, data: alt.Data, subtitle: str | list[str] = "") -> alt.LayerChart:
        title = alt.Title(self.title, subtitle=subtitle)
        return self.draw().properties(data=data, title=title, description=self.reading, config=alt.Config(**STYLE))


@dataclass(frozen=True, kw_only=True)
class Table(Figure):
    """`columns` maps headings to cells. Both may name fields, as in "{Low:.1%} to {High:.1%}": see `filled` in data.js.

    A click on a row chooses its value of the column `picks`.
    """

    columns: dict[str, str]
    picks: str | None = None


@dataclass(frozen=True)
class Selector:
    """It offers the values of the column `key`, each worded by the column of that name plus Label, if there is one."""

    key: str
    name: str  # In the address, and as an argument of `charts`.
    label: str
    is_sorted: bool = True  # Or else in the order of the rows.


SCORE_SET = Selector("ScoreSet", "set", "Question", is_sorted=False)
MARKET = Selector("Market", "market", "Market")
CATEGORY = Selector("CategoryCode", "category", "Category")


@dataclass(frozen=True)
class Section:
    """`choices` queries what can be chosen. The default is the first row, or the first IsDefault.

    A choice's Caution stands above the figures, and its Proviso in each one's subtitle, so that a saved chart keeps it.
    For a choice that IsInDoubt, the page shows only the technical figures.
    The section's findings in words are in the template of its name.
    """

    name: str
    title: str
    about: str
    choices: str
    selectors: Sequence[Selector]
    figures: Sequence[Chart | Table]
    technical: Sequence[Chart | Table] = ()  # Folded away.
    notebook_only: Sequence[Chart] = ()

    def address(self, choice: Row) -> str:
        """Return the link to a choice, as page.js reads it."""
        named = {f"{self.name}.{each.name}": choice[each.key] for each in self.selectors if each.key in choice}
        return f"#{self.name}?{urlencode(named)}"

    @property
    def is_per_set(self) -> bool:
        return SCORE_SET in self.selectors

    @property
    def on_page(self) -> list[Chart | Table]:
        return [*self.figures, *self.technical]

    @property
    def charts(self) -> list[Chart]:
        return [figure for figure in [*self.on_page, *self.notebook_only] if isinstance(figure, Chart)]
