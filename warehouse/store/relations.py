"""Rows that one step hands to the next."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Relation:
    """A temporary table or view with a name of its own. A template reads it as `from {{ relation }}`."""

    name: str

    def __str__(self) -> str:
        return self.name
