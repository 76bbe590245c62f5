"""Folders for work in progress. What a killed run leaves is removed by the next that works in the same place."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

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
