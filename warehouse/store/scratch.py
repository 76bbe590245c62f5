"""Folders for work in progress. What a killed run leaves is removed by the next that works in the same place."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from liftdb.sql import InputError

PREFIX = ".liftdb-draft-"
SECONDS_TO_TAKE_THE_LOCK = 60


@contextlib.contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder in `parent`, or in the system's temporary folder."""
    parent = parent or Path(tempfile.gettempdir())
    for left in parent.glob(f"{PREFIX}*"):
        _remove_if_abandoned(left)
    with tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent) as folder, _lock(Path(folder)):
        yield Path(folder)


@contextlib.contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Yield a path to write to. The file takes the target's place only once it is whole."""
    require_writable(target)
    with scratch(target.parent) as folder:
        yield (draft := folder / f"draft{target.suffix.lower()}")
        draft.replace(target)


def require_writable(target: Path) -> None:
    """Refuse a file that could not be written, before any work is done for it."""
    if not target.parent.is_dir():
        raise InputError(f"The folder {target.parent} does not exist. Create it first.")
    if target.is_dir():
        raise InputError(f"{target} is a folder. Name a file to write.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {target.name}: the folder {target.parent} is read-only. Choose another.")


def _lock(folder: Path) -> contextlib.AbstractContextManager[object]:
    """The system frees it when its holder is killed."""
    import filelock

    return filelock.FileLock(folder / "in-use", timeout=0)


def _remove_if_abandoned(folder: Path) -> None:
    with contextlib.suppress(OSError):  # It is in use, gone, or another user's.
        is_being_made = (
            not (folder / "in-use").exists() and time.time() - folder.stat().st_mtime < SECONDS_TO_TAKE_THE_LOCK
        )
        if not is_being_made and not folder.is_symlink():
            with _lock(folder):
                shutil.rmtree(folder)
