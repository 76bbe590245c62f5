"""Lock, copy and swap the file.

DuckDB allows one writer or many readers, never both. So a writer builds on a copy in a folder beside
the file and renames it into place: readers keep the old file until they reconnect, and never wait.
"""

import contextlib
import logging
import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import filelock

from liftdb.sql import InputError, listing, literal, render
from liftdb.store.permissions import copy_permissions, limit_to
from liftdb.store.signals import uninterrupted

log = logging.getLogger(__name__)
STORAGE_VERSION = "v1.0.0"  # BI drivers lag, and no 1.x driver opens DuckDB 2's default format.
LOCK_MODE = 0o666  # It holds nothing, and whoever may write the warehouse must be able to take it.


def attach(con: duckdb.DuckDBPyConnection, path: Path, *, read_only: bool, is_copy: bool = False) -> None:
    """Attach the file as `warehouse`. A direct connection could return this process's cached, older file.

    A copy is thrown away after a crash, so it needs no write-ahead log, which waits for the disk at each statement.
    """
    options = "read_only" if read_only else "read_write" if path.exists() else f"storage_version '{STORAGE_VERSION}'"
    options += ", recovery_mode no_wal_writes" if is_copy else ""
    try:
        con.execute(f"attach {literal(path)} as warehouse (type duckdb, {options}); use warehouse")
    except duckdb.Error as error:
        if "lock" in str(error).replace(str(path), "").split() or "file handle conflict" in str(error):
            raise InputError(
                f"Another program has {path} open for writing. Close it, or have it connect read-only, "
                f"and run this again. Nothing was changed. ({error})"
            ) from error
        raise InputError(f"Cannot open {path} as a DuckDB file. {error}") from error


def is_portable(con: duckdb.DuckDBPyConnection) -> bool:
    """Return whether the attached file is in the storage version that old drivers read."""
    query = "select tags['storage_version'] from duckdb_databases() where database_name = 'warehouse'"
    return con.execute(query).fetchall()[0][0].startswith(STORAGE_VERSION)


def require_portable_types(con: duckdb.DuckDBPyConnection) -> None:
    for table, column, kind in con.execute(render("store/unportable")).fetchall():
        raise InputError(
            f"Column {column!r} of {table} is {kind}, which would keep BI tools on older DuckDB releases from opening "
            "the file. Nothing was changed. Cast it to another type, such as TIME, TIMESTAMP or JSON."
        )


def require_room(path: Path, *, copies: int) -> None:
    """Refuse a write that the disk cannot hold, before any work is done for it."""
    needed = copies * path.stat().st_size if path.exists() else 0
    if needed > (free := shutil.disk_usage(path.parent).free):
        work = "a copy of the warehouse" if copies == 1 else "two copies of the warehouse, since it rewrites the file"
        raise InputError(
            f"This needs {needed / 1e6:,.1f} MB of free disk for {work}, and there is {free / 1e6:,.1f} MB. "
            "Nothing was changed. Free some space, or move the warehouse."
        )


def rewrite(con: duckdb.DuckDBPyConnection, target: Path) -> None:
    """Write the attached file's live content to a new one: no deleted rows, no free blocks."""
    con.execute(f"attach {literal(target)} as rewritten (storage_version '{STORAGE_VERSION}')")
    try:
        con.execute("copy from database warehouse to rewritten; checkpoint rewritten")
    except duckdb.ConstraintException as error:
        query = """
            select table_name from duckdb_constraints()
            where database_name = 'warehouse' and referenced_table = table_name
        """
        if not (tables := sorted({table for (table,) in con.execute(query).fetchall()})):
            raise
        raise InputError(
            f"This has to rewrite the file, and DuckDB cannot copy a table whose foreign key points at itself: "
            f"{listing(tables)}. Nothing was changed. Drop the key with `create or replace table T as from T`."
        ) from error


def fold_in_log(path: Path) -> None:
    """Move changes that a crashed program left in the write-ahead log into the file, so a copy has them."""
    if _log_of(path).exists():
        with duckdb.connect() as con:
            try:
                attach(con, path, read_only=False)
            except InputError as error:
                raise InputError(
                    f"{_log_of(path)} holds another program's unsaved changes, which cannot be saved while {path} "
                    "is open. Close every connection to it once, and run this again."
                ) from error
            con.execute("checkpoint warehouse")


@contextlib.contextmanager
def writer_lock(path: Path, command: str, wait: float) -> Iterator[Path]:
    """Be the only writer, and yield an empty folder to work in. The system frees the lock if we are killed."""
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"Changing {path} needs permission to write both the file and its folder.")
    folder = Path(f"{path}.work")
    lock = filelock.FileLock(f"{path}.lock", mode=LOCK_MODE)
    try:
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            log.info("Waiting up to %g s for %s.", wait, _holder(folder))
            lock.acquire(timeout=wait)
    except filelock.Timeout:
        raise InputError(
            f"{path} is being changed by {_holder(folder)}. Gave up after {wait:g} s; try later or raise --wait."
        ) from None
    except PermissionError:
        raise InputError(f"{path}.lock belongs to another user. Delete it while no liftdb is running.") from None
    try:
        _clear(folder)
        folder.mkdir()
        if path.exists():
            limit_to(path, folder)
        holder = f"`{command}` (process {os.getpid()} on {socket.gethostname()}, since {time.strftime('%F %T')})"
        (folder / "holder").write_text(holder)
        yield folder
    finally:
        with uninterrupted():
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()


def _clear(folder: Path) -> None:
    """Remove what a killed writer left. If that was another user, it can only be moved out of the way."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        aside = folder.rename(f"{folder}.{time.time_ns()}")
        log.warning("Moved another user's unfinished work to %s. They can delete it.", aside)


@contextlib.contextmanager
def replacing(path: Path, folder: Path, *, along_with: Callable[[], None]) -> Iterator[Path]:
    """Yield the path of a copy, and put the copy in the file's place unless the block fails.

    `along_with` runs after every check and just before the swap, which is called off if it fails.
    """
    copy, before = folder / "copy.duckdb", _version(path)
    for leftover in folder.glob("*.duckdb*"):
        leftover.unlink()
    if before:
        shutil.copy(path, copy)
    yield copy
    if before:
        copy_permissions(path, copy)
    with copy.open("r+b") as file:
        os.fsync(file.fileno())
    with duckdb.connect() as guard:
        if before:  # A read lock fails if a program has the file open for writing, and keeps such programs out.
            attach(guard, path, read_only=True)
        if _version(path) != before or _log_of(path).exists():
            raise InputError(
                f"Another program wrote to {path} or its .wal meanwhile. That program's changes are kept, and this "
                "command's are not. Run it again."
            )
        if os.name == "nt":
            guard.close()  # Windows replaces no open file, which is guard enough.
        with uninterrupted():
            along_with()
            _swap(copy, path)


def _swap(copy: Path, path: Path) -> None:
    try:
        copy.replace(path)
    except OSError as error:
        raise InputError(
            f"The system would not replace {path} ({error.strerror}), so it is unchanged. On Windows, close "
            "the programs that have it open. In a container, mount its folder instead of the file."
        ) from error


def _version(path: Path) -> tuple[int, int, int] | None:
    stat = path.stat() if path.exists() else None
    return stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns)


def _log_of(path: Path) -> Path:
    return Path(f"{path}.wal")


def _holder(folder: Path) -> str:
    try:
        return (folder / "holder").read_text()
    except OSError:
        return "another liftdb command"
