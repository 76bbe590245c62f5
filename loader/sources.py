"""Find the files, and open each by its format."""

import filecmp
import glob
import gzip
import logging
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chardet
import duckdb

from liftdb.loader import archive, delimited, frames, pull, typed, workbook
from liftdb.loader.database import Database
from liftdb.loader.options import Data, File, Options, Query, is_frame
from liftdb.loader.rows import Rows
from liftdb.sql import InputError
from liftdb.sql.secrets import is_url

log = logging.getLogger(__name__)
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "mac-roman", "cp1251", "cp932", "gb18030", "cp949"),
)
ENCODING_BYTES = 16_000_000
CHUNK = 1_000_000
PARQUET, ZIP, OLD_WORKBOOK, GZIP = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"  # How each starts.


def describe(data: Data | Query) -> str:
    """Return a name for messages and the record. It is never a full path."""
    if isinstance(data, Query):
        return Database(data.url).name
    if isinstance(data, str | os.PathLike):
        return Path(data).name
    if isinstance(data, list | tuple) and data:
        return describe(data[0]) + (f" and {len(data) - 1} more" if len(data) > 1 else "")
    return "the data frame"


def open_rows(con: duckdb.DuckDBPyConnection, data: Data | Query, options: Options, folder: Path) -> list[Rows]:
    """Return the rows of each file, or of a frame or a query. They may rest on scratch files in `folder`."""
    if is_frame(data):
        return [frames.open_rows(con, data, describe(data))]
    if isinstance(data, Query):
        return [pull.open_rows(con, data, folder / "answer.parquet")]
    patterns: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    if not patterns or not all(isinstance(pattern, str | os.PathLike) for pattern in patterns):
        raise InputError("Give a file, a list of files, a data frame or an Arrow stream to read.")
    if any(map(is_url, patterns)):
        raise InputError("A URL is no file. To read from a database, use `liftdb load DB TABLE URL --query SQL`.")
    return [_open(con, path, options, folder / str(index)) for index, path in enumerate(_find(patterns))]


def _find(patterns: Sequence[File]) -> list[Path]:
    found: list[Path] = []
    for pattern in (Path(pattern).expanduser() for pattern in patterns):
        matches = [pattern] if pattern.exists() else sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
        if not matches:
            raise InputError(f"There is no file {pattern}.")
        for path in matches:
            if not path.is_file():
                raise InputError(f"{path} is not a file. For the files in a folder, give a pattern such as *.csv.")
            if same := next((other for other in found if filecmp.cmp(path, other, shallow=False)), None):
                log.warning("Skipped %s, which is the same as %s.", path.name, same.name)
            else:
                found.append(path)
    return found


def _open(con: duckdb.DuckDBPyConnection, path: Path, options: Options, scratch: Path) -> Rows:
    """Go by a file's first bytes, since exports are often misnamed."""
    if _first_bytes(path) == ZIP and archive.is_archive(path):
        path = archive.extract(path, scratch.with_suffix(".unzipped"))
    start = _first_bytes(path)
    if start == PARQUET:
        return typed.parquet(con, path)
    if start in (ZIP, OLD_WORKBOOK):
        workbook.write_csv(path, options, scratch)
        return delimited.open_rows(con, scratch, path.name, options, separator=",")
    try:
        _write_utf8(path, start.startswith(GZIP), options.encoding, scratch)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path.name} is cut short or damaged. Fetch or compress it again. ({error})") from error
    except (UnicodeError, LookupError) as error:
        raise InputError(f"Cannot decode {path.name}. Give `liftdb load` its --encoding. ({error})") from error
    if typed.is_json(scratch) or {".json", ".jsonl", ".ndjson"} & set(path.suffixes[-2:]):
        return typed.json(con, scratch, path.name)
    return delimited.open_rows(con, scratch, path.name, options)


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _write_utf8(path: Path, is_gzip: bool, encoding: str | None, target: Path) -> None:
    """Copy text as UTF-8 with one kind of line end. Bytes that do not decode go through, for DuckDB to place."""
    opener = gzip.open if is_gzip else open
    if not encoding:
        with opener(path, "rb") as file:
            start = file.read(ENCODING_BYTES)
        encoding = chardet.detect(start, max_bytes=ENCODING_BYTES, include_encodings=ENCODINGS)["encoding"]
        if not encoding:
            raise InputError(f"{path.name} is not text, JSON, Parquet or a workbook. Save it as one of those.")
        if not encoding.lower().startswith(("ascii", "utf")):
            log.info("Read %s as %s. If letters look wrong, set --encoding.", path.name, encoding)
    with (
        opener(path, "rt", encoding=encoding, errors="surrogateescape") as source,
        target.open("w", encoding="utf-8", errors="surrogateescape", newline="") as copy,
    ):
        while chunk := source.read(CHUNK) + source.readline(CHUNK):
            copy.write(delimited.BLANK_LINE.sub("\n", chunk))
        copy.write("\n")  # Without one, DuckDB puts the last line of JSON first.
