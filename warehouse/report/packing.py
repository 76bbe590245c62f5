"""Pack the page's layout and rows small. data.js unpacks them."""

import base64
import dataclasses
import functools
import gzip
import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import altair as alt
import pyarrow as pa

from liftdb.report.figure import Chart, Row, Section, Table
from liftdb.sql.cache import cached

ROWS = alt.NamedData("rows")  # The page fills these in.


def packed(sections: Sequence[Section], tables: Mapping[str, pa.Table]) -> str:
    """Return base 64, which holds no character that could end its script tag, whatever the users' text."""
    data = {query: {name: _column(table[name]) for name in table.column_names} for query, table in tables.items()}
    content = json.dumps({"sections": list(map(_layout, sections)), "data": data}, separators=(",", ":"))
    return base64.b64encode(gzip.compress(content.encode(), 6, mtime=0)).decode()


def _layout(section: Section) -> Row:
    return {
        "name": section.name,
        "choices": section.choices,
        "selectors": list(map(dataclasses.asdict, section.selectors)),
        "figures": list(map(_figure, section.on_page)),
    }


def _figure(figure: Chart | Table) -> Row:
    shared = {"name": figure.name, "query": figure.query, "keys": figure.keys}
    if isinstance(figure, Table):
        return shared | {"columns": list(figure.columns.items()), "picks": figure.picks}
    return shared | {"spec": _specification(figure)}


def _specification(chart: Chart) -> Row:
    """A chart is the same for every warehouse, and Altair is slow to draw and validate it."""
    made_of = (chart.name, _drawing_code(), alt.__version__)
    return json.loads(cached("charts", made_of, lambda: json.dumps(chart.build(ROWS).to_dict()).encode()))


@functools.cache
def _drawing_code() -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()


def _column(column: pa.ChunkedArray) -> Row:
    """Return each distinct text once, with the rows' codes for them, and any other values as they are."""
    if not pa.types.is_string(column.type):
        return {"values": list(map(_short, column.to_pylist()))}
    encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    return {"values": encoded.dictionary.to_pylist(), "codes": encoded.indices.to_pylist()}


def _short(value: object) -> object:
    """Keep no more digits than are ever shown."""
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    return round(value, 3) if abs(value) >= 1000 else float(f"{value:.6g}")
