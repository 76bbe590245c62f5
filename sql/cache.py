"""Keep what is slow to make, and the same every time, in the user's cache folder. Deleting that loses nothing."""

import contextlib
import hashlib
import uuid
from collections.abc import Callable

import platformdirs


def cached(kind: str, made_of: object, make: Callable[[], bytes]) -> bytes:
    """Return what `make` returns. `made_of` must hold everything on which that depends."""
    path = platformdirs.user_cache_path("liftdb") / kind / hashlib.sha256(repr(made_of).encode()).hexdigest()
    with contextlib.suppress(OSError):
        return path.read_bytes()
    content, draft = make(), path.with_name(f"draft-{uuid.uuid4().hex}")
    with contextlib.suppress(OSError):  # A scheduler's account may have no folder to write in.
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return content
