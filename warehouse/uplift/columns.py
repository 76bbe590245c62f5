"""A sampled column of any type, seen as groups of equal values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# What is written where nothing happened, including the dates that systems use for "never".
NOTHING = re.compile(
    r"|0(\.0*)?|-1(\.0*)?|-+|false|f|n|n/?a|nan|nil|null|blank|(none|no|not|non|un(sent|treated))([\W_].*)?|nooffer"
    r"|.*(control|ctrl|hold[\W_]?out).*|(0001|1753|1899|1900|1970|2999|9999)-\d\d-\d\d.*",
    re.IGNORECASE,
)
CONTACT_NAME = re.compile(r"offer|promo|coupon|voucher|discount|creative|variant|message|subject|treat|cell", re.I)
RESPONSE_NAME = re.compile(
    r"(?<!con)(?<!ab)(?<!pre)sent|send|mailed|mail.?(date|day|time)|contact|called|reached|deliver|receiv|bounc|open"
    r"|click|viewed|expos|impression|redeem|redemption|respon|repl[iy]|unsub",
    re.IGNORECASE,
)
PLACE_NAME = re.compile(r"store|shop|branch|outlet|site|region|city|market|area|geo|country|state", re.I)
STRAY_CONTROLS = 0.02  # A few controls get the contact by mistake...
STRAY_RATIO = 20  # ...but far fewer than of the treated.
STRAY_TREATED = 0.02  # And a few of the treated miss it.


@dataclass(frozen=True)
class Column:
    name: str
    values: pa.ChunkedArray
    rank: np.ndarray  # Each row's place among the distinct values, from 0. Blanks come last.

    @classmethod
    def of(cls, table: pa.Table, name: str) -> "Column | None":
        """Return None for a type whose values have no order, such as a list."""
        values = table[name]
        if pa.types.is_dictionary(values.type):
            values = values.cast(values.type.value_type)
        try:
            return cls(name, values, pc.rank(values, tiebreaker="dense").to_numpy().astype(np.int32) - 1)
        except (pa.ArrowNotImplementedError, pa.ArrowTypeError):
            return None

    @property
    def is_time(self) -> bool:
        return pa.types.is_temporal(self.values.type)

    @property
    def is_fractional(self) -> bool:
        return pa.types.is_floating(self.values.type) or pa.types.is_decimal(self.values.type)

    def commonest(self, rows: np.ndarray) -> tuple[np.ndarray, bool]:
        """Return which rows hold the value that is commonest among `rows`, and whether it stands for nothing."""
        holds_it = self.rank == np.bincount(self.rank[rows]).argmax()
        value = self.values[int(holds_it.argmax())].as_py()
        return holds_it, value is None or bool(NOTHING.fullmatch(str(value).strip()))

    def records_contact(self, control: np.ndarray, treated: np.ndarray, arms: int) -> bool:
        """Return whether the column only says who was contacted, or how: an offer code, a send date, "opened"."""
        if PLACE_NAME.search(self.name) and not CONTACT_NAME.search(self.name) and not self.values.null_count:
            return False  # Store 0 is a store.
        as_control, means_nothing = self.commonest(control)
        other_controls, other_treated = 1 - as_control[control].mean(), 1 - as_control[treated].mean()
        if means_nothing and other_controls <= STRAY_CONTROLS and other_treated > STRAY_RATIO * other_controls:
            return True
        # Control may have a code of its own. But so has the one store, or the one day, that served as control.
        if other_controls > 0 or other_treated < 1 or self.is_time:
            return False
        renames_arms = len(np.unique(self.rank[treated])) <= arms
        return renames_arms or bool(CONTACT_NAME.search(self.name))

    def may_be_a_group(self, control: np.ndarray, arms: Sequence[np.ndarray]) -> bool:
        """Return whether a seeming record of the contact may mark a wave or a tier that had no control.

        Both that and "opened" mark no control and part of an arm. The rows cannot tell them apart, so the name decides.
        """
        if CONTACT_NAME.search(self.name) or RESPONSE_NAME.search(self.name):
            return False
        as_control, _ = self.commonest(control)
        return any(STRAY_TREATED < as_control[arm].mean() < 1 for arm in arms if arm.any())
