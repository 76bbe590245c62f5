"""The report as one HTML file, with its data and its charting library inside."""

import functools
import importlib.metadata
import os
from collections.abc import Sequence
from pathlib import Path

import altair as alt
import pandas as pd
import pyarrow as pa

from liftdb.campaigns.wording import of_mailings, stories
from liftdb.report.figure import Row, Section
from liftdb.report.packing import packed
from liftdb.report.sections import NOTHING_YET, SECTIONS, published_sets, read
from liftdb.report.shown import ShownSet, fitted_to_page
from liftdb.sql import InputError, definition, literal
from liftdb.sql.cache import cached
from liftdb.sql.renderer import CompiledOnce
from liftdb.store.clock import today
from liftdb.store.session import Session
from liftdb.store.store import Store
from liftdb.store.targets import drafting, require_writable


def write_report(store: Store, path: str | os.PathLike[str] | None, set_name: str | None) -> pd.DataFrame:
    target = Path(path).expanduser().absolute() if path is not None else store.path.with_suffix(".html")
    if target.exists() and store.path.exists() and target.samefile(store.path):
        raise InputError(f"{target} is the warehouse itself. Choose another file for the report.")
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise InputError(f"The report is a web page, and {target} is not one. Name a file that ends in .html.")
    with store.read() as session, session.scope():
        sets = published_sets(session, set_name)
        require_writable(target)
        html = _page(session, [fitted_to_page(shown, len(sets)) for shown in sets], store.path.stem)
    with drafting(target, store.path) as draft:
        draft.write_text(html, encoding="utf-8")
    return pd.DataFrame({"Report": [str(target)], "Bytes": target.stat().st_size})


def _page(session: Session, sets: Sequence[ShownSet], name: str) -> str:
    table = functools.cache(functools.partial(read, session))

    def of_section(section: Section, query: str) -> pa.Table:
        if not section.is_per_set:
            return table(query, None)
        each_set = [table(query, shown) for shown in sets] or [pa.table({})]
        return pa.concat_tables(each_set, promote_options="permissive")

    def rows(query: str, shown: ShownSet | None = None) -> list[Row]:
        return table(query, shown).to_pylist()

    def first(query: str, shown: ShownSet | None = None, flag: str | None = None) -> Row | None:
        found = table(query, shown)
        return next(iter((found.filter(found[flag]) if flag else found).slice(0, 1).to_pylist()), None)

    sections = [section for section in SECTIONS if len(of_section(section, section.choices))]
    if not sections:
        raise InputError(NOTHING_YET)
    tables = {
        query: of_section(section, query)
        for section in sections
        for query in (section.choices, *(figure.query for figure in section.on_page))
    }
    templates = CompiledOnce(Path(__file__).parent, autoescape=True)
    fewest = definition("lib/report").fewest_customers
    templates.globals.update(sets=sets, rows=rows, first=first, today=today(), fewest=fewest, literal=literal)
    templates.globals.update(stories=functools.cache(lambda: stories(session)), of_mailings=of_mailings)
    templates.globals["address"] = lambda name, choice: next(s for s in SECTIONS if s.name == name).address(choice)
    return templates.get_template("page.html").render(
        name=name,
        sections=sections,
        content=packed(sections, tables),
        library=_charting_library(),
    )


def _charting_library() -> str:
    """Return Vega-Lite as one script. Bundling it takes seconds and much address space, so that is done once."""
    release = alt.SCHEMA_VERSION.rpartition(".")[0]

    def bundle() -> bytes:
        import vl_convert

        return vl_convert.javascript_bundle(vl_version=release).encode()  # type: ignore[call-arg]

    return cached("charts", (release, importlib.metadata.version("vl-convert-python")), bundle).decode()
