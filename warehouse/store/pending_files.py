"""Files that must not exist unless the write that made them is kept, such as a list's contacts."""

import contextlib
import re
from pathlib import Path

from liftdb.store.permissions import copy_permissions
from liftdb.store.scratch import scratch
from liftdb.store.targets import real_path, require_writable


class PendingFiles:
    """Each is drafted beside its target, and takes its place once the warehouse has been swapped."""

    def __init__(self) -> None:
        self._folders = contextlib.ExitStack()
        self._drafts: dict[Path, Path] = {}  # By target.
        self._replaced: dict[Path, Path] = {}  # Where each target that was delivered early keeps what it held before.

    def draft(self, target: Path) -> Path:
        """Return the path to write to. It has the target's name, and is beside the file that the target leads to."""
        require_writable(target)
        real = real_path(target)
        self._drafts[real] = self._folders.enter_context(scratch(real.parent)) / target.name
        return self._drafts[real]

    def deliver_for(self, statement: str) -> None:
        """Deliver early what a script's next statement may read: by its name, a glob, or a name that it builds."""
        for target, draft in list(self._drafts.items()):
            if re.search(rf"{re.escape(draft.name)}|\W{re.escape(draft.suffix)}|\*'", statement):
                del self._drafts[target]
                _keep_permissions(target, draft)
                if target not in self._replaced:
                    self._replaced[target] = draft.with_name(f"before-{draft.name}")
                    if target.exists():
                        target.replace(self._replaced[target])
                draft.replace(target)

    def deliver(self) -> None:
        self._replaced.clear()
        while self._drafts:
            target, draft = self._drafts.popitem()
            _keep_permissions(target, draft)
            draft.replace(target)

    def close(self) -> None:
        """Take back whatever was not delivered for good."""
        for target, before in self._replaced.items():
            if before.exists():
                before.replace(target)
            else:
                target.unlink(missing_ok=True)
        self._folders.close()


def _keep_permissions(target: Path, draft: Path) -> None:
    if target.exists():
        copy_permissions(target, draft)
