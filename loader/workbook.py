"""Turn one sheet of a workbook into CSV, so that its header and its types are found as in any other file."""

import contextlib
import csv
import logging
import zipfile
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from liftdb.loader.options import Options
from liftdb.loader.rows import as_whole
from liftdb.sql import InputError, listing

log = logging.getLogger(__name__)
PERCENT_FORMATS = {"9", "10"}  # The numbers of the built-in formats 0% and 0.00%.
LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def write_csv(path: Path, options: Options, target: Path) -> None:
    """Where columns are to be kept as written, a cell that shows 10% is written so, and not as 0.1."""
    try:
        with path.open("rb") as file, target.open("w", encoding="utf-8", newline="") as copy:
            book = CalamineWorkbook.from_filelike(file)
            cells = book.get_sheet_by_name(sheet := _choose(book, options.sheet, path.name))
            if not cells.height:
                return
            rows: Iterable[list] = cells.iter_rows()
            if (options.text or options.earlier.text) and (percentages := _percentages(path, sheet)):
                rows = whole_sheet = cells.to_python(skip_empty_area=False)
                for row, column in percentages:
                    if isinstance(share := whole_sheet[row][column], float):
                        whole_sheet[row][column] = f"{100 * share:.15g}%"
            csv.writer(copy, lineterminator="\n").writerows(map(as_whole, row) for row in rows)
    except CalamineError as error:
        raise InputError(
            f"Cannot read {path.name} as a workbook or a zip. Is it cut short, damaged, or locked by a password? "
            f"({error})"
        ) from error


def _percentages(path: Path, sheet: str) -> list[tuple[int, int]]:
    """Return the row and column of each value that an xlsx sheet shows as a percentage. calamine reads no formats."""
    from xlsxwriter.utility import xl_cell_to_rowcol  # It is slow to import, and seldom needed.

    with contextlib.suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as book:

        def find(part: str, pattern: str) -> list[ElementTree.Element]:
            return ElementTree.fromstring(book.read(f"xl/{part}")).findall(pattern)

        own = {each.get("numFmtId"): each.get("formatCode", "") for each in find("styles.xml", "*/{*}numFmt")}
        formats = PERCENT_FORMATS | {number for number, code in own.items() if "%" in code}
        styles = find("styles.xml", "{*}cellXfs/*")
        shown = {str(number) for number, style in enumerate(styles) if style.get("numFmtId") in formats}
        links = {each.get("name"): each.get(LINK) for each in find("workbook.xml", "{*}sheets/*")}
        parts = {each.get("Id"): each.get("Target", "") for each in find("_rels/workbook.xml.rels", "*")}
        cells = find(parts[links[sheet]].removeprefix("/xl/"), ".//{*}c[@r]") if shown else []
        return [xl_cell_to_rowcol(cell.get("r")) for cell in cells if cell.get("s") in shown and cell.findtext("{*}v")]
    return []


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
