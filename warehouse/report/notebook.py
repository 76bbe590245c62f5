"""The report's charts as Altair objects."""

import altair as alt

from liftdb.report.figure import Chart, Row, Section, records
from liftdb.report.sections import SECTIONS, filled_sections, showing
from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.store.store import Store


def charts(store: Store, asked: Row, set_name: str | None) -> dict[str, alt.LayerChart]:
    """Return every chart that has rows. `asked` maps key columns to values, and None takes the page's default."""
    asked = {key: str(value) for key, value in asked.items() if value is not None}
    found = {}
    with store.read() as session, showing(session, set_name):
        filled = filled_sections(session)
        for section in SECTIONS:
            if section not in filled and not asked.keys() & section.selectors.keys():
                continue
            choice = _choose(session, section, asked)
            for figure in section.figures:
                keys = {key: choice[key] for key in figure.keys}
                if isinstance(figure, Chart) and (rows := records(session, figure.query, keys)):
                    for row in rows:
                        row["Selected"] = all(row.get(key) == choice[key] for key in section.selectors)
                    chart = figure.build(alt.InlineData(values=rows), " · ".join(keys.values()))
                    chart.config.numberFormat = choice.get("NumberFormat", alt.Undefined)
                    found[figure.name] = chart
    return found


def _choose(session: Session, section: Section, asked: Row) -> Row:
    choices = records(session, section.choices)
    for key, label in section.selectors.items():
        if key in asked:
            offered = sorted({choice[key] for choice in choices})
            if asked[key] not in offered:
                raise InputError(f"There is no {label.lower()} {asked[key]!r}. Found: {listing(offered)}.")
            choices = [choice for choice in choices if choice[key] == asked[key]]
    return choices[0]
