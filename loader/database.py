"""Connect to another database through its ADBC driver, and keep the password out of every message."""

import contextlib
import importlib
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar
from urllib.parse import unquote

import pyarrow as pa

from liftdb.sql import InputError
from liftdb.sql.secrets import URL, hide_passwords, passwords

T = TypeVar("T")
PLAIN_PASSWORD = re.compile(r"([^%/?#@\s]|%[0-9a-fA-F]{2})*")
SECONDS_TO_CANCEL = 2


class Database:
    """A database named by a URL. The scheme picks the driver: postgresql:// takes adbc_driver_postgresql."""

    def __init__(self, url: str) -> None:
        if not (parts := URL.fullmatch(url.strip())):
            raise InputError("A database is named by a URL, such as postgresql://USER@HOST/DBNAME.")
        scheme, rest = parts["scheme"].lower(), parts["rest"]
        self.driver = "postgresql" if scheme == "postgres" else scheme
        self._passwords = passwords(re.sub(r"\s", "#", url.strip()))  # A space is refused, and ends no password.
        if not all(map(PLAIN_PASSWORD.fullmatch, self._passwords)):  # The driver would take part of it for the host.
            raise InputError(
                "The URL's password has a character such as @, / or %, which must be written as %40, %2F or %25. "
                "For PostgreSQL, leave it out of the URL and set PGPASSWORD."
            )
        self._address = rest.removeprefix("/") if self.driver == "sqlite" else f"{self.driver}://{rest}"
        place = rest.partition("?")[0].rpartition("@")[2]
        self.name = place.rpartition("/")[2] if self.driver == "sqlite" else f"{self.driver}://{place}"

    @property
    def file(self) -> str | None:
        """The file that holds the database, if it has no server."""
        return self._address if self.driver == "sqlite" else None

    def connect(self) -> Any:
        """Return a DB-API connection. Closing it undoes whatever was not committed."""
        try:
            dbapi = importlib.import_module(f"adbc_driver_{self.driver}.dbapi")
        except ImportError:
            package = '".[postgres]"' if self.driver == "postgresql" else f"adbc-driver-{self.driver}"
            raise InputError(
                f"No driver is installed for {self.driver}://. If that is a database, run: pip install {package}"
            ) from None
        with self.explained("connect to"), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # That it has no transactions, which matters only for writing.
            return patiently(lambda: dbapi.connect(self._address))

    @contextlib.contextmanager
    def explained(self, action: str) -> Iterator[None]:
        """Turn the driver's errors into ours. The original is dropped, since a traceback would print it."""
        from adbc_driver_manager import Error

        try:
            yield
        except (Error, pa.ArrowException, OSError) as error:
            reason = hide_passwords(" ".join(str(error).split()))
            for password in self._passwords:
                reason = reason.replace(password, "***").replace(unquote(password), "***")
            raise InputError(f"Could not {action} {self.name}: {reason}") from None


def patiently(work: Callable[[], T], cancel: Callable[[], object] = lambda: None) -> T:
    """Wait for the server on another thread: inside a driver's call, Python would see no Ctrl-C or SIGTERM."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    try:
        return outcome.result()
    finally:
        if not outcome.done():
            with contextlib.suppress(Exception):
                cancel()
            worker.join(SECONDS_TO_CANCEL)
