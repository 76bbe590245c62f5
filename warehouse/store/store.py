"""Open the warehouse file: to read it as it stands, or to change everything or nothing."""

import contextlib
import datetime
import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from liftdb.sql import InputError
from liftdb.sql.secrets import hide_passwords
from liftdb.store import files, schema, signals
from liftdb.store.changes import Changes
from liftdb.store.clock import now
from liftdb.store.outbox import Outbox
from liftdb.store.scratch import scratch
from liftdb.store.session import Session, blank_session, own_sql

log = logging.getLogger(__name__)


class Store:
    """The file, and the limits under which it is used."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        threads: int | None,
        memory_limit: str | None,
        wait: float,
        settle: Callable[[Session, Changes], None],
    ):
        """`settle` is called after each command that notes any changes, while its write is still open."""
        self._settle = settle
        _stand_in_for_no_home()
        self.path = Path(path).expanduser().absolute()
        self.threads, self.memory_limit, self.wait = threads, memory_limit, wait
        self._writing = threading.local()  # Workflows called inside a write share its working copy.
        self._reading = threading.local()  # Those called by a script that only reads see its temporary tables.

    @property
    def session(self) -> Session:
        """The working copy of the write that is under way."""
        return self._writing.session

    @contextlib.contextmanager
    def read(self, suits: Callable[[Session], bool] = lambda _: False) -> Iterator[Session]:
        """Open the file read-only. This takes no write lock, and temporary tables are allowed.

        A file of an older format is read through an upgraded copy, unless it `suits` the caller as it is.
        """
        with own_sql():
            if session := getattr(self._writing, "session", None) or getattr(self._reading, "session", None):
                yield session
                return
            if not self.path.exists():
                raise InputError(f"There is no warehouse at {self.path}. `liftdb load` or `liftdb demo` makes one.")
            with scratch() as folder, self._readable(folder, suits) as session:
                self._reading.session = session
                try:
                    yield session
                finally:
                    self._reading.session = None

    @contextlib.contextmanager
    def _readable(self, folder: Path, suits: Callable[[Session], bool]) -> Iterator[Session]:
        with self._open(self.path, folder, read_only=True) as session:
            if schema.stored_format(session) in (0, schema.current_format()) or suits(session):
                yield session
                return
        log.info("%s has an older format, so this reads an upgraded copy. Any write upgrades it.", self.path.name)
        copy = shutil.copyfile(self.path, folder / "copy.duckdb")
        with self._open(copy, folder, read_only=False) as session:
            schema.upgrade(session)
            yield session

    @contextlib.contextmanager
    def write(self, command: str, subject: str | None = None, *, compact: bool = False) -> Iterator[Session]:
        """Run a command on a copy of the file, record it in Runs, and swap the copy into place.

        With `compact`, the copy is rewritten so that deleted rows leave the file's bytes.
        """
        started, subject = now(), subject and hide_passwords(subject)
        with own_sql(), contextlib.ExitStack() as stack:
            session = getattr(self._writing, "session", None) or stack.enter_context(
                self._transaction(command, subject, started, compact)
            )
            yield session
            session.compact |= compact
            self.settle()
            schema.install_views(session)
            session.run("store/log_run", command=command, subject=subject, started=started, ended=now(), error=None)

    def settle(self) -> None:
        """Bring what depends on the changes so far up to date. A command that shows any of that calls this first."""
        while changes := self.session.changes:
            self.session.changes = Changes()
            self._settle(self.session, changes)

    @contextlib.contextmanager
    def sending(self) -> Iterator[Outbox]:
        """Yield the outbox. It commits with the write under way, or as the outermost block ends."""
        if outbox := getattr(self._writing, "outbox", None):
            yield outbox
            return
        self._writing.outbox = outbox = Outbox()
        try:
            yield outbox
            outbox.prepare()
            outbox.commit()
            outbox.files.deliver()
        finally:
            self._writing.outbox = None
            outbox.close()

    @contextlib.contextmanager
    def _transaction(
        self, command: str, subject: str | None, started: datetime.datetime, compact: bool
    ) -> Iterator[Session]:
        path = self.path.resolve()  # The swap replaces a symlink's target, not the link.
        if self.path.is_symlink() and not path.exists():
            raise InputError(
                f"{self.path} is a link to {path}, which does not exist. Put the warehouse back, or remove the link."
            )
        with files.writer_lock(path, command, self.wait) as folder:
            was_warehouse = self._check(path, folder)
            files.require_room(path, copies=2 if compact else 1)
            try:
                with self._working_copy(path, folder) as session, own_sql():
                    yield session
            except Exception as error:
                if was_warehouse and not signals.is_a_stop(error):
                    # Whatever stops the log, such as a full disk, must not hide the first error.
                    with contextlib.suppress(Exception), self._working_copy(path, folder) as session:
                        run = {"command": command, "subject": subject, "started": started, "ended": now()}
                        session.run("store/log_run", **run, error=hide_passwords(str(error)))
                raise

    def _check(self, path: Path, folder: Path) -> bool:
        """Refuse a file that cannot be changed safely, and return whether it is a warehouse already."""
        if not path.exists():
            return False
        with self._open(path, folder, read_only=True) as session:
            is_warehouse = schema.stored_format(session) > 0
        files.fold_in_log(path)
        return is_warehouse

    @contextlib.contextmanager
    def _working_copy(self, path: Path, folder: Path) -> Iterator[Session]:
        with self.sending() as outbox, files.replacing(path, folder, along_with=outbox.commit) as copy:
            with self._open(copy, folder, read_only=False) as session:
                schema.upgrade(session)
                self._writing.session = session
                try:
                    yield session
                finally:
                    self._writing.session = None
                files.require_portable_types(session.con)
                session.con.execute("checkpoint warehouse")
                rewrite = session.compact or not files.is_portable(session.con)
                if rewrite:
                    files.require_room(copy, copies=1)
                    files.rewrite(session.con, folder / "rewritten.duckdb")
            if rewrite:
                (folder / "rewritten.duckdb").replace(copy)
            outbox.prepare()

    @contextlib.contextmanager
    def _open(self, path: Path, folder: Path, *, read_only: bool) -> Iterator[Session]:
        with blank_session(folder / "spill", self.threads, self.memory_limit) as session:
            files.attach(session.con, path, read_only=read_only, is_copy=not read_only)
            yield session


def _stand_in_for_no_home() -> None:
    """Some libraries fail to load for a user with no home folder. Give them one in which nothing can be written."""
    try:
        Path.home()
    except RuntimeError:
        os.environ["HOME"] = os.devnull
