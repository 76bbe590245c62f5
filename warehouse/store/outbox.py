"""What a command sends out of the warehouse. It arrives when the command succeeds, and otherwise not at all."""

from collections.abc import Callable
from typing import Protocol, TypeVar, cast

from liftdb.store.pending_files import PendingFiles


class Parcel(Protocol):
    """Work done elsewhere that nobody sees yet, such as an open transaction in another database."""

    def prepare(self) -> None:
        """Do everything that may be refused, short of committing."""

    def commit(self) -> None:
        """Let it be seen."""

    def close(self) -> None:
        """Undo whatever was not committed."""


P = TypeVar("P", bound=Parcel)


class Outbox:
    """The parcels of one command, one for each address, and its files."""

    def __init__(self) -> None:
        self._parcels: dict[str, Parcel] = {}
        self.files = PendingFiles()

    def parcel(self, address: str, start: Callable[[], P]) -> P:
        """Return the parcel for an address, which `start` makes if there is none yet."""
        if address not in self._parcels:
            self._parcels[address] = start()
        return cast(P, self._parcels[address])

    def prepare(self) -> None:
        for parcel in self._parcels.values():
            parcel.prepare()

    def commit(self) -> None:
        for parcel in self._parcels.values():
            parcel.commit()

    def close(self) -> None:
        self.files.close()
        while self._parcels:
            self._parcels.popitem()[1].close()
