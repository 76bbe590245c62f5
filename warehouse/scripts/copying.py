"""`copy ... to 'FILE'` in a user's script: the file gets the same care as one that -o writes."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from liftdb.dialect.tokens import Token, tokenize
from liftdb.sql import literal
from liftdb.sql.secrets import is_url
from liftdb.store.targets import drafting, require_no_input

FOLDER_OPTIONS = {"partition_by", "per_thread_output", "file_size_bytes", "row_groups_per_file"}


@contextlib.contextmanager
def drafted(sql: str, warehouse: Path) -> Iterator[str]:
    """Yield the statement to run. One that copies rows to a local file writes a draft, which then replaces it."""
    if not (token := _target_in(tokenize(sql))):
        yield sql
        return
    require_no_input(target := _path(token), [warehouse])
    with drafting(target, warehouse) as draft:
        yield f"{sql[: token.start]}{literal(draft)}{sql[token.end :]}"


def _target_in(tokens: list[Token]) -> Token | None:
    """Return the quoted path after `to`, unless that is a folder, a URL or a device such as /dev/stdout."""
    outer = [token for token in tokens if token.depth == 0]
    words = [token.word for token in outer]
    if words[0] != "copy" or "to" not in words[:-1]:
        return None
    token = outer[words.index("to") + 1]
    options = {each.word for each in tokens if each.start > token.start}
    if token.text[0] != "'" or options & FOLDER_OPTIONS or is_url(token.text[1:-1]):
        return None
    path = _path(token)
    is_device = path.is_relative_to("/dev") and not path.is_relative_to("/dev/shm")
    return None if is_device or (path.exists() and not path.is_file()) else token


def _path(token: Token) -> Path:
    return Path(os.path.expanduser(token.text[1:-1].replace("''", "'")))  # noqa: PTH111  (Path's raises with no home.)
