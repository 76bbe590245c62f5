"""The report's charts as Altair objects."""

import altair as alt

from liftdb.report.figure import Row, Section
from liftdb.report.sections import NOTHING_YET, SECTIONS, published_sets, read
from liftdb.sql import InputError, listing
from liftdb.store.store import Store


def charts(store: Store, asked: Row, set_name: str | None) -> dict[str, alt.LayerChart]:
    """Return every chart that has rows. `asked` maps key columns to values, and None takes the page's default."""
    asked = {key: str(value) for key, value in asked.items() if value is not None}
    found, has_results = {}, False
    with store.read() as session:
        first_set = next(iter(published_sets(session, set_name)), None)
        for section in (section for section in SECTIONS if section.charts):
            shown = first_set if section.is_per_set else None
            choices = read(session, section.choices, shown).to_pylist() if shown or not section.is_per_set else []
            if not (choice := _choose(section, choices, asked)):
                continue
            has_results = True
            for figure in section.charts:
                if rows := read(session, figure.query, shown, {key: choice[key] for key in figure.keys}).to_pylist():
                    for row in rows:
                        row["Selected"] = all(row.get(each.key) == choice[each.key] for each in section.selectors)
                    selection = " · ".join(choice.get(f"{key}Label") or choice[key] for key in figure.keys)
                    subtitle = [selection, choice["Proviso"]] if choice.get("Proviso") else selection
                    chart = found[figure.name] = figure.build(alt.InlineData(values=rows), subtitle)
                    chart.config.numberFormat = choice.get("NumberFormat", alt.Undefined)
    if not has_results:
        raise InputError(NOTHING_YET)
    return found


def _choose(section: Section, choices: list[Row], asked: Row) -> Row | None:
    for selector in section.selectors:
        if (wanted := asked.get(selector.key)) is not None:
            offered = sorted({choice[selector.key] for choice in choices})
            if wanted not in offered:
                raise InputError(f"There is no {selector.name} {wanted!r}. Found: {listing(offered)}.")
            choices = [choice for choice in choices if choice[selector.key] == wanted]
    return next(iter(choices), None)
