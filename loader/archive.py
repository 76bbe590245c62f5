"""Take the one table out of a zip file."""

import errno
import logging
import lzma
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from liftdb.sql import InputError, listing

log = logging.getLogger(__name__)
WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}  # Excel's and OpenDocument's files are zips.
HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.[^/.])")
PAPERWORK = re.compile(r"(^|/)(readme|licen[sc]e)[^/]*$|\.(md|pdf)$", re.IGNORECASE)


def is_archive(path: Path) -> bool:
    """Return whether a file is a whole zip, and not a workbook."""
    try:
        with zipfile.ZipFile(path) as archive:
            return not WORKBOOK_PARTS.intersection(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def extract(path: Path, folder: Path) -> Path:
    """Copy the table into a new folder, and return its path there."""
    with zipfile.ZipFile(path) as archive:
        files = [file for file in archive.infolist() if not file.is_dir() and not HIDDEN.search(file.filename)]
        tables = [file for file in files if not PAPERWORK.search(file.filename)]
        if len(tables) != 1:
            raise InputError(
                f"A zip file must hold one table, and {path.name} holds {listing(file.filename for file in files)}. "
                "Unzip it, and load the files that you want."
            )
        (table,) = tables
        if table.file_size > shutil.disk_usage(folder.parent).free:
            raise InputError(f"{path.name} unpacks to {table.file_size:,} bytes, more than the disk has free.")
        folder.mkdir()
        target = folder / PurePosixPath(table.filename).name
        try:
            with archive.open(table) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:  # Damaged bzip2 is an OSError too.
                raise
            raise InputError(f"Cannot unzip {path.name}. Is it damaged, or locked by a password? ({error})") from error
    log.info("Read %s from %s.", table.filename, path.name)
    return target
