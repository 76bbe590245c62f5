"""The look and the layers that charts share. Users' text is only ever data: no field name or expression holds it."""

import json
import re
from typing import Any

import altair as alt

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, SKY, PINK, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#777777"
LINE_HEIGHT, BAR_ROOM = 15, 26  # Pixels.
LINE_PLACES = 17  # A label's line fits a phone. Each place holds two narrow letters, or one wide one.
NARROW = r"[^\p{Lu}\p{Lo}\p{So}mw@%]"  # Not capitals, ideographs, emoji or the widest of the rest.
COUNT, SHARE, RATE, LIFT = ",.0f", ".0%", ".2~%", ".2f"
STYLE: dict[str, Any] = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None, "continuousWidth": 460, "continuousHeight": 240, "discreteWidth": 460},
    "title": {"anchor": "start", "fontSize": 15, "subtitleColor": "#555", "subtitleFontSize": 12, "offset": 10},
    "axis": {"gridColor": "#eee", "labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal"},
    "axisQuantitative": {"tickCount": 6, "labelOverlap": "greedy", "labelSeparation": 8},
    "axisXDiscrete": {"labelAngle": 0, "labelOverlap": True},
    "legend": {"orient": "bottom", "title": None, "labelFontSize": 12, "offset": 8, "symbolOpacity": 1},
    "range": {"category": [BLUE, ORANGE, GREEN, PINK, SKY, RED, "#000000"]},
    "mark": {"color": BLUE},
}
WORDS = {
    "Standing": "So far",
    "Auc": "Ranking quality (AUC)",
    "Bin": "Group",
    "CategoryCode": "Category",
    "CountingAuc": "The same for counting past purchases",
    "Extra": "Extra conversions",
    "Fraction": "Share of customers",
    "LastMonthLift": "Lift in the period before",
    "LiftFloor": "Floor",
    "Month": "Period",
    "PredictedLift": "Promised lift",
    "Revenue": "Extra revenue",
    "Verdict": "Result",
    "Who": "Group",
    "Label": "Plan",
    "Increase": "Change in buying",
}
ENDS = {"Low": "from", "High": "to"}


def in_words(column: str) -> str:
    """Return what a tooltip calls a column."""
    *stem, last = re.findall("[A-Z][a-z]*", column)
    if last in ENDS:
        return f"{stem[0] if stem in (['Band'], ['Percentile']) else 'Interval'} {ENDS[last]}"
    return WORDS.get(column) or " ".join([*stem, last]).capitalize()


def tips(**fields: str | None) -> list[alt.Tooltip]:
    """Return a tooltip. Each field has a d3 format, or "" for text, or None for the outcome's own format."""
    return [
        alt.Tooltip(f"{name}:{'N' if form == '' else 'Q'}", format=form or alt.Undefined, title=in_words(name))
        for name, form in fields.items()
    ]


def level(**position: float) -> alt.Chart:
    """Return a reference line, such as `level(y=0)`."""
    once = alt.Chart().transform_aggregate(Rows="count()")
    channels: dict[str, Any] = {channel: alt.datum(value) for channel, value in position.items()}
    return once.mark_rule(color=GREY).encode(**channels)


def diagonal(field: str) -> alt.Chart:
    """Return the line on which actual equals predicted."""
    ends = alt.Chart().transform_aggregate(From=f"min({field})", To=f"max({field})")
    return ends.mark_rule(color=GREY, strokeDash=[5, 4]).encode(x="From:Q", y="From:Q", x2="To:Q", y2="To:Q")


def keyed(*series: tuple[str, str, alt.Chart]) -> alt.LayerChart:
    """Layer (label, colour, chart) triples under one legend."""
    scale = alt.Scale(domain=[label for label, _, _ in series], range=[colour for _, colour, _ in series])
    color = alt.Color("Series:N", scale=scale).legend(direction="vertical")
    layers = [chart.transform_calculate(Series=repr(label)).encode(color=color) for label, _, chart in series]
    return alt.LayerChart(layer=layers)


def compared(chart: alt.Chart, series: dict[str, str]) -> alt.Chart:
    """Stack fields, given by label, into Value. A series with no values is left out, of the legend too."""
    fields: list[Any] = list(series.values())
    labels = json.dumps({field: label for label, field in series.items()})
    stacked = chart.transform_fold(fields, as_=["Field", "Value"]).transform_filter("isValid(datum.Value)")
    named = stacked.transform_calculate(Series=f"{labels}[datum.Field]")
    return named.encode(color=alt.Color("Series:N", sort=list(series)).legend(direction="vertical"))


def names_legend() -> alt.Legend:
    """Return a legend for the user's own names, which may be too long for one line."""
    return alt.Legend(direction="vertical", labelLimit=0, labelExpr=wrapped("datum.label"))


def hover(chart: alt.Chart) -> alt.Chart:
    """Return unseen targets that make a line's tooltips easy to hit."""
    return chart.mark_circle(size=160, opacity=0)


def wrapped(text: str) -> str:
    """Return a Vega expression for a text's lines. It breaks at spaces, and inside a word that is too long."""
    place = f"(?:{NARROW}{{2}}|(?!{NARROW}{{2}}).)"
    line = rf"/({place}{{1,{LINE_PLACES}}}.?)(?:\s+|$)|({place}{{{LINE_PLACES}}})/gu"
    return rf"split(trim(replace({text}, {line}, '$1$2\n')), '\n')"


def labelled_rows(chart: alt.Chart, label: str, value: str, form: str | None) -> tuple[alt.Chart, alt.Chart]:
    """Return a chart whose rows lie one under another, and a layer with each one's whole label and value above it.

    A row is as tall as its label needs. So the chart has no height of its own, and its axis goes on top.
    """
    shown = f"format(datum.{value}, {repr(form) if form else 'datum.NumberFormat'})"
    text = f"datum.{label} + (isValid(datum.{value}) ? ' → ' + {shown} : '')"
    placed = (
        chart.transform_calculate(Lines=wrapped(text))
        .transform_calculate(Room=f"length(datum.Lines) * {LINE_HEIGHT} + {BAR_ROOM}")
        .transform_window(Bottom="sum(Room)")
        .transform_calculate(Top="datum.Bottom - datum.Room + 8", Bar="datum.Bottom - 8")
    )
    labels = placed.mark_text(align="left", baseline="top", color="black", fontSize=12, lineHeight=LINE_HEIGHT)
    return (
        placed.encode(y=alt.Y("Bar:Q", scale=None, axis=None)),
        labels.encode(x=alt.value(0), y=alt.Y("Top:Q", scale=None, axis=None), text="Lines:N"),
    )


def intervals(label: str, value: str, low: str, high: str, title: str, form: str | None = None) -> alt.LayerChart:
    """Return one labelled dot per row, with its interval and a mark at zero."""
    rows, labels = labelled_rows(alt.Chart(), label, value, form)
    rows = rows.encode(tooltip=tips(**{label: "", value: form, low: form, high: form}))
    axis = alt.Axis(format=form or alt.Undefined, orient="top", grid=False)
    track = rows.mark_rule(color="#ddd").encode(x=alt.value(0), x2=alt.value("width"))
    zero = rows.mark_tick(color=GREY, size=18, thickness=2, orient="vertical").encode(x=alt.datum(0))
    line = rows.mark_rule(strokeWidth=3, color=SKY).encode(x=f"{low}:Q", x2=f"{high}:Q")
    dot = rows.mark_circle(size=110, opacity=1).encode(x=alt.X(f"{value}:Q", title=title, axis=axis))
    return alt.LayerChart(layer=[track, zero, line, dot, labels], height=1)


def over_time(value: str, low: str, high: str, title: str, form: str) -> alt.LayerChart:
    """Return a line over the rows' Day, in the band of its interval."""
    base = alt.Chart().encode(
        x=alt.X("Day:O", title=None).scale(type="point", padding=0.3),
        tooltip=tips(Day="", **{value: form, low: form, high: form}),
    )
    ends = base.encode(y=alt.Y(f"{low}:Q", title=title).axis(format=form), y2=f"{high}:Q")
    line = base.mark_line(point=True).encode(y=f"{value}:Q")
    return alt.LayerChart(layer=[ends.mark_area(opacity=0.15), ends.mark_rule(opacity=0.4), level(y=0), line])
