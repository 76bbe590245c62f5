"""Who may read what liftdb writes. Nothing that holds the warehouse's rows is more open than the warehouse."""

import contextlib
import os
import shutil
import stat
from pathlib import Path

READ_BY_OTHERS = stat.S_IRGRP | stat.S_IROTH


def copy_permissions(source: Path, target: Path) -> None:
    """Give a file the permissions of the one that it will replace."""
    shutil.copystat(source, target)  # The mode and, on Linux, access control lists.
    os.utime(target)
    if os.name != "nt":
        for owner in (-1, source.stat().st_uid):  # A member may keep the group; only root may keep the owner.
            with contextlib.suppress(PermissionError):
                os.chown(target, owner, source.stat().st_gid)


def limit_to(warehouse: Path, target: Path) -> None:
    """Take from a new file or folder whatever the warehouse does not allow to its group and to other users."""
    if os.name == "nt":
        return
    limit = warehouse.stat()
    allowed = limit.st_mode | stat.S_IRWXU | stat.S_ISGID
    if target.is_dir():
        allowed |= (limit.st_mode & READ_BY_OTHERS) >> 2  # Whoever may read the warehouse may enter the folder.
    if not limit.st_mode & stat.S_IROTH:  # Then it matters which group it is.
        try:
            os.chown(target, -1, limit.st_gid)
        except PermissionError:
            allowed &= ~stat.S_IRWXG
    target.chmod(stat.S_IMODE(target.stat().st_mode & allowed))
