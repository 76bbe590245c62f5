"""The report as one HTML file, with its data and its charting library inside."""

import base64
import datetime
import gzip
import json
import math
import os
import tempfile
from pathlib import Path

import altair as alt
import jinja2
import pandas as pd
import vl_convert

from liftdb.report.figure import Chart, Row, Section, Table, records
from liftdb.report.sections import filled_sections, showing
from liftdb.sql import InputError
from liftdb.store.periods import Period
from liftdb.store.score_sets import ScoreSet
from liftdb.store.store import Store

DETAILED_SEGMENTS = 4000  # Segments times months. Earlier months keep only their health.


def write_report(store: Store, path: str | os.PathLike[str] | None, set_name: str | None) -> pd.DataFrame:
    target = Path(path).expanduser().absolute() if path is not None else store.path.with_suffix(".html")
    if target.exists() and store.path.exists() and target.samefile(store.path):
        raise InputError(f"{target} is the warehouse itself. Choose another file for the report.")
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise InputError(f"The report is a web page, and {target} is not one. Name a file that ends in .html.")
    with store.read() as session, showing(session, set_name) as score_set:
        if not target.parent.is_dir():
            raise InputError(f"The folder {target.parent} does not exist. Create it first.")
        html = _page(score_set, store.path.stem)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:  # The file appears only once it is whole.
        draft = Path(folder) / "draft.html"
        draft.write_text(html, encoding="utf-8")
        draft.replace(target)
    return pd.DataFrame({"Report": [str(target)], "Bytes": target.stat().st_size})


def _page(score_set: ScoreSet, name: str) -> str:
    session = score_set.session
    sections = filled_sections(session)
    since = session.value("report/since", segments=DETAILED_SEGMENTS)
    queries = {section.choices: tuple(section.selectors) for section in sections}
    for figure in (figure for section in sections for figure in section.figures):
        queries[figure.query] = figure.keys
    data = {query: records(session, query, since=since if "Month" in keys else None) for query, keys in queries.items()}
    content = {"sections": list(map(_layout, sections)), "data": {query: _columns(data[query]) for query in data}}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return templates.get_template("page.html").render(
        name=name,
        today=datetime.date.today(),
        sections=sections,
        data=data,
        since=since,
        score_set=score_set,
        period_name=lambda day: _period_name(Period(day, score_set.every)),
        policies={row["Experiment"]: row for row in records(session, "policies")},
        status=next(iter(records(session, "status")), None),
        volumes=records(session, "volumes"),
        attention=records(session, "attention"),
        # Base 64 holds no character that could end its script tag, whatever the users' text.
        content=base64.b64encode(
            gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)
        ).decode(),
        library=vl_convert.javascript_bundle(vl_version=alt.SCHEMA_VERSION.rpartition(".")[0]),  # type: ignore[call-arg]
    )


def _period_name(period: Period) -> str:
    return f"{period.first_day:%B %Y}" if period.every == "month" else str(period)


def _layout(section: Section) -> Row:
    return {
        "name": section.name,
        "choices": section.choices,
        "selectors": list(section.selectors),
        "figures": list(map(_figure, section.figures)),
    }


def _figure(figure: Chart | Table) -> Row:
    shared = {"name": figure.name, "query": figure.query, "keys": figure.keys}
    if isinstance(figure, Table):
        return shared | {"columns": figure.columns}
    return shared | {"spec": figure.build(alt.NamedData("rows")).to_dict()}


def _columns(rows: list[Row]) -> dict[str, list[object]]:
    """Return rows column by column, with no more digits than are ever shown: both make them compress well."""
    return {column: [_short(row[column]) for row in rows] for column in (rows[0] if rows else ())}


def _short(value: object) -> object:
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    return round(value, 3) if abs(value) >= 1000 else float(f"{value:.6g}")
