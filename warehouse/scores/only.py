"""Read `--only`: categories, or tables and files of them."""

import logging
import numbers
import os
from collections.abc import Sequence
from functools import cache

from liftdb.inputs.sources import Data, Source, find_stored, open_source
from liftdb.sql import InputError, ident, listing
from liftdb.store.session import Session
from liftdb.terms.setup import Setup

log = logging.getLogger(__name__)


def chosen_categories(session: Session, table: Source, setup: Setup, given: Sequence[Data]) -> list[str]:
    """Return the categories, as they are now. A value that is both a category and a table's name is the category."""
    column = None if setup.category_sql else setup.category

    @cache
    def in_data() -> set[str]:
        return _distinct(session, table, setup.category_value)

    chosen = set()
    for value in given:
        is_name = isinstance(value, str | numbers.Number)
        names_rows = is_name and (find_stored(session, str(value)) or os.path.isfile(str(value)))  # noqa: PTH113  (Path fails on a long name.)
        if is_name and (not names_rows or str(value) in in_data()):
            chosen.add(str(value))
            continue
        rows = open_source(session, value)
        named = rows.find(column) or rows.find("CategoryCode")
        if not named and len(rows.columns) > 1:
            raise InputError(
                f"Which column of {rows.name} has the categories? Name it {column or 'CategoryCode'!r}. "
                f"Found: {listing(rows.columns)}."
            )
        listed = _distinct(session, rows, ident(named or next(iter(rows.columns))))
        if not named:  # A bare list has no header, so what was read as one may be its first category.
            listed |= in_data().intersection(rows.columns)
        if not listed:
            raise InputError(f"{rows.name} lists no category, so --only would choose none.")
        log.info("--only takes the %s categories now in %s.", f"{len(listed):,}", rows.name)
        chosen |= listed
    return sorted(chosen)


def _distinct(session: Session, rows: Source, value: str | None) -> set[str]:
    found = session.rows("scores/sources/candidates.categories", rows=rows.sql, value=value)
    return {category for (category,) in found if category is not None}
