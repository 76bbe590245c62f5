"""Turn one sheet of a workbook into CSV, so that its header and its types are found as in any other file."""

import csv
import logging
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from liftdb.loader.rows import as_whole
from liftdb.sql import InputError, listing

log = logging.getLogger(__name__)


def write_csv(path: Path, sheet: str | None, target: Path) -> None:
    try:
        with path.open("rb") as file, target.open("w", encoding="utf-8", newline="") as copy:
            book = CalamineWorkbook.from_filelike(file)
            cells = book.get_sheet_by_name(_choose(book, sheet, path.name))
            if cells.height:
                csv.writer(copy, lineterminator="\n").writerows(map(as_whole, row) for row in cells.iter_rows())
    except CalamineError as error:
        raise InputError(
            f"Cannot read {path.name} as a workbook or a zip. Is it cut short, damaged, or locked by a password? "
            f"({error})"
        ) from error


def _choose(book: CalamineWorkbook, asked: str | None, name: str) -> str:
    """Return the sheet asked for, or else the first that looks like a table rather than a cover."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if asked is not None:
        for sheet in sheets:
            if sheet.name.strip().casefold() == asked.strip().casefold():
                return sheet.name
        raise InputError(f"{name} has no sheet {asked!r}. Its sheets: {listing(book.sheet_names, 40)}.")
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or book.sheet_names
    if len(names) == 1:
        return names[0]
    tables = (sheet.name for sheet in map(book.get_sheet_by_name, names) if min(sheet.height, sheet.width) > 1)
    chosen = next(tables, names[0])
    log.warning("%s has the sheets %s. Read %r; --sheet picks another.", name, listing(names), chosen)
    return chosen
