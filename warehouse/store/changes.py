"""What a write has done that lists and the control group must follow. `campaigns/settle.py` reads it afterwards."""

from dataclasses import dataclass, field


@dataclass
class Changes:
    loaded: set[str] = field(default_factory=set)  # Tables.
    listed: set[str] = field(default_factory=set)  # New lists.
    tallied: set[str] = field(default_factory=set)  # Lists whose members or outcomes have changed, or are gone.
    set_up: set[str] = field(default_factory=set)  # Score sets, as are the rest.
    refreshed: dict[str, bool] = field(default_factory=dict)  # Whether with --force.
    withdrawn: set[str] = field(default_factory=set)  # Those that lost a period.
    dropped: set[str] = field(default_factory=set)
    has_merged: bool = False  # Whether a map of ids or of codes changed.
    has_withheld: bool = False  # Whether those who may be contacted changed.

    def __bool__(self) -> bool:
        return any(vars(self).values())
