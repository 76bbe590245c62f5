"""The files that users ask for, such as exports and the report: where they may go, and how they get there."""

import contextlib
import glob
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from liftdb.sql import InputError
from liftdb.store.permissions import copy_permissions, limit_to
from liftdb.store.scratch import scratch


def real_path(target: Path) -> Path:
    """Return the file that a name leads to, so that a symlink is followed and not replaced."""
    return Path(os.path.realpath(target))


@contextlib.contextmanager
def drafting(target: Path, warehouse: Path) -> Iterator[Path]:
    """Yield a path to write to, in a private folder. The file takes the target's place only once it is whole."""
    require_writable(target)
    real = real_path(target)
    with scratch(real.parent) as folder:
        yield (draft := folder / f"draft{''.join(target.suffixes[-2:]).lower()}")
        if real.exists():
            copy_permissions(real, draft)
        elif warehouse.exists():
            limit_to(warehouse, draft)
        draft.replace(real)


def require_writable(target: Path) -> None:
    """Refuse a file that could not be written or replaced, before any work is done for it."""
    real = real_path(target) if target.is_symlink() else target
    if not real.parent.is_dir():
        raise InputError(f"The folder {real.parent} does not exist. Create it first.")
    if real.is_dir():
        raise InputError(f"{target} is a folder. Name a file to write.")
    if not os.access(real.parent, os.W_OK):
        raise InputError(f"Cannot write {target.name}: the folder {real.parent} is read-only. Choose another.")
    if os.path.lexists(real) and (obstacle := _obstacle(real)):
        raise InputError(f"Cannot replace {target}: {obstacle}. Nothing was changed. Choose another file.")


def require_no_input(target: Path, inputs: Iterable[object]) -> None:
    """Refuse to overwrite what the command reads. An input that is no path or glob, such as a frame, is passed over."""
    if not target.exists():
        return
    for given in inputs:
        for each in given if isinstance(given, list | tuple) else [given]:
            if isinstance(each, str | os.PathLike) and any(map(target.samefile, _files_named(str(each)))):
                raise InputError(f"{target} is one of this command's inputs, and would be lost. Give -o another file.")


def _files_named(pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)  # noqa: PTH111  (Any text may come here, and Path's would raise.)
    return list(filter(os.path.exists, [pattern, *glob.glob(pattern, recursive=True)]))  # noqa: PTH207


def _obstacle(file: Path) -> str | None:
    if not file.is_file():
        return "it is not a plain file"
    try:
        file.open("ab").close()  # This fails if it is read-only or, on Windows, open in a spreadsheet.
    except OSError as error:
        return str(error.strerror).lower()
    folder = file.parent.stat()
    if folder.st_mode & stat.S_ISVTX and os.geteuid() not in (0, folder.st_uid, file.stat().st_uid):
        return "it is another user's, in a folder where only a file's owner may replace it"
    if os.path.ismount(file):
        return "it is mounted by itself, where its folder should be"
    return None
