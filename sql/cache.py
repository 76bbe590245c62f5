"""Keep what is slow to make, and the same every time, in the user's cache folder. Deleting that loses nothing."""

import contextlib
import hashlib
import uuid
from collections.abc import Callable

import platformdirs

DIGEST_BYTES = hashlib.sha256().digest_size


def cached(kind: str, made_of: object, make: Callable[[], bytes]) -> bytes:
    """Return what `make` returns. `made_of` must hold everything on which that depends.

    An entry ends in its own digest, so one that a crash left empty or cut short is made again.
    """
    try:
        folder = platformdirs.user_cache_path("liftdb")
    except RuntimeError:  # The user has no home folder.
        return make()
    path = folder / kind / f"{hashlib.sha256(repr(made_of).encode()).hexdigest()}.checked"
    with contextlib.suppress(OSError):
        entry = path.read_bytes()
        if hashlib.sha256(content := entry[:-DIGEST_BYTES]).digest() == entry[-DIGEST_BYTES:]:
            return content
    content, draft = make(), path.with_name(f"draft-{uuid.uuid4().hex}")
    with contextlib.suppress(OSError):  # A scheduler's account may have no folder to write in.
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content + hashlib.sha256(content).digest())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return content
