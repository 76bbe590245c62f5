"""Choose the Parquet files that `--in-place` reads: the finished ones.

As Spark does, this passes over names that start with _ or a dot, such as the _temporary folder of a running job.
A stored view can only hold a glob, so the glob is made to fit the folder, and checked against it at each use.
"""

import glob
import re
from pathlib import Path

from liftdb.sql import InputError

VISIBLE = "[!_.]*"
WILDCARD = re.compile(r"[*?\[]")


def pattern_for(path: Path) -> str:
    """Return a glob of the finished files in a folder, or a file's or glob's own path."""
    if not path.is_dir():
        return str(path)
    everything = str(path / "**" / "*.parquet")
    finished = _finished(everything)
    for depth in {len(file.relative_to(path).parts) - 1 for file in finished}:
        pattern = str(path.joinpath(*[VISIBLE] * depth, f"{VISIBLE}.parquet"))
        if _matches(pattern) == finished:
            return pattern
    return everything


def require_finished(pattern: str) -> None:
    """Refuse a glob that would read an unfinished file, or one made for a folder that would now miss a finished one."""
    matches = _matches(pattern)
    if unfinished := matches - _finished(pattern):
        raise InputError(
            f"{min(unfinished)} is the unfinished work of a job that is running or has failed. Wait for the job, "
            "or delete what it left."
        )
    if pattern.endswith(f"{VISIBLE}.parquet"):
        root = _root(pattern)
        if missed := _finished(str(root / "**" / "*.parquet")) - matches:
            raise InputError(
                f"{min(missed)} lies at another depth than the files that {root} had at setup, so it would be missed. "
                "Run the setup again."
            )


def _matches(pattern: str) -> set[Path]:
    return set(map(Path, glob.glob(pattern, recursive=True, include_hidden=True)))  # noqa: PTH207


def _finished(pattern: str) -> set[Path]:
    given = len(_root(pattern).parts)  # The user may keep their data below any name.
    return {file for file in _matches(pattern) if not any(map(_is_hidden, file.parts[given:]))}


def _root(pattern: str) -> Path:
    """Return the part of a glob before its first wildcard."""
    path = Path(pattern)
    return next(part for part in (path, *path.parents) if not WILDCARD.search(str(part)))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
