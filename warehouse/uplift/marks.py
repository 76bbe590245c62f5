"""Judge a column that marks some of the treated and no one in control.

It may record the contact, as "opened" does, and then every row counts. Or it may mark a group that had no control, as
a second wave does, and then its rows must go. Only the rows decide.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from liftdb.dialect.expressions import shell_word
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.uplift.columns import Column
from liftdb.uplift.remarks import Remarks
from liftdb.uplift.sample import Sample

WHOLE_ARM = 0.98  # A few of the treated miss the contact.
AS_PLANNED = 3.29  # In standard errors: chance strays further from a split once in 1,000 times.
CLEARLY_SHORT = -1.96  # Chance leaves an arm so short once in 40 times.
MOST = 0.5  # Where most of the other rows responded too, a whole group may have.
SIGNIFICANT = 0.05  # As in the verdict.
LEAVE_OUT = "leave them out of the source"
GROUPS_DIFFER = 0.01  # The p-value under which the marked groups have outcomes of their own.


@dataclass(frozen=True)
class Effect:
    size: float | None
    verdict: int  # 1 if the arm raised the outcome, -1 if it lowered it, and 0 if there is no evidence.

    @classmethod
    def of(cls, session: Session, sample: Sample, rows: Relation) -> "Effect":
        about = {"rows": rows, "assignment": sample.campaign.assignment, "may_cap": False}
        [found] = session.arrow("uplift/effect", **about).to_pylist() or [{"Effect": None, "p_value": None}]
        is_clear = found["p_value"] is not None and found["p_value"] < SIGNIFICANT
        return cls(found["Effect"], int(np.sign(found["Effect"])) if is_clear else 0)

    def __str__(self) -> str:
        return "unknown" if self.size is None else f"{self.size:.3g}" + ("" if self.verdict else ", no evidence")


@dataclass(frozen=True)
class Mark:
    sample: Sample
    arm: str
    column: Column
    marked: np.ndarray
    remarks: Remarks

    @classmethod
    def find(cls, sample: Sample, arm: str, column: Column, remarks: Remarks) -> "Mark | None":
        in_arm = sample.pair(arm) & sample.treated
        marked = column.marks(~sample.treated, in_arm)
        return None if marked is None else cls(sample, arm, column, marked, remarks)

    @property
    def in_arm(self) -> np.ndarray:
        return self.sample.pair(self.arm) & self.sample.treated

    @property
    def is_whole_arm(self) -> bool:
        return bool(self.marked[self.in_arm].mean() >= WHOLE_ARM)

    @property
    def seen(self) -> str:
        share = self.marked[self.in_arm].mean()
        return f"{self.column.name!r} marks {share:.0%} of {self.arm!r} and next to no one in control"

    @property
    def is_blank_in_control(self) -> bool:
        return self.column.is_mostly_blank(~self.sample.treated)

    def may_set_control_apart(self) -> bool:
        """Return whether the column's values may be send dates or stores.

        The column has one value for the whole arm, and another for control.
        """
        if self.column.is_time or self._may_hide_a_group():
            return True
        self._remark(
            "liftdb assumes that such a column only records the contact, as an offer code does. If control is instead "
            "one store or region, the result mixes the contact's effect with whatever else sets that one apart."
        )
        return False

    def doubt(self, session: Session) -> str | None:
        """Return why the verdict cannot be trusted, or else only warn."""
        return self._doubt_of_whole_arm() if self.is_whole_arm else self._doubt_of_part(session)

    def _doubt_of_whole_arm(self) -> str | None:
        """Control is blank, so no row tells which of the marked groups it was drawn with."""
        if not self._may_hide_a_group():
            return None
        readings = (
            "The arms are also of uneven size, and the outcome differs by the column's values. If those values are "
            "waves of the campaign, and one wave had no control, leave that one out of the source. If one draw split "
            "everyone, give the planned share as --propensity, or give the column's name to --exclude."
        )
        if self.column.is_time:  # Any other column is more often an offer code, or a yes or no for opening.
            return f"{self.seen}. {readings}"
        self._remark(readings)
        return None

    def _doubt_of_part(self, session: Session) -> str | None:
        name, sample = self.column.name, self.sample
        has_strata = bool(sample.campaign.assignment.strata)
        remedy = LEAVE_OUT if has_strata else f"give --strata {shell_word(name)}"
        if reason := self._why_a_record():
            self._remark(
                f"liftdb assumes that such a column only records the contact, since {reason}. If the marked rows are "
                "instead a group that had no control, "
                + (f"{LEAVE_OUT}." if has_strata else "give the column's name to --strata.")
            )
            return None
        rows = {"campaign": sample.campaign, "arm": self.arm}
        everyone = session.view("uplift/outcomes.plain", **rows, outcome=sample.campaign.outcome)
        like = int(np.argmin(self.marked))
        unmarked = session.view("uplift/marks.unmarked", **rows, sample=sample, column=name, like=like)
        return self.both_readings(Effect.of(session, sample, everyone), Effect.of(session, sample, unmarked), remedy)

    def both_readings(self, as_record: Effect, as_group: Effect, remedy: str) -> str | None:
        readings = (
            f"If it records the contact, as who opened does, give --exclude {shell_word(self.column.name)} (effect "
            f"{as_record}). If those rows are a group that had no control, as a later wave may be, {remedy} (effect "
            f"{as_group})."
        )
        if as_record.verdict != as_group.verdict:
            return f"{self.seen}, and the verdict turns on those rows. {readings}"
        self._remark(
            "The verdict is the same with the marked rows and without them. They are counted, which is right if such a "
            "column records the contact, such as who opened it. If they are a group that had no control, such as a "
            f"later wave, {LEAVE_OUT}."
        )
        return None

    def _remark(self, advice: str) -> None:
        self.remarks.add(self.column.name, self.seen, advice)

    def _why_a_record(self) -> str | None:
        """Of part of an arm's mark: return what suggests that the marked were drawn into the arm like any others."""
        responded = self.sample.outcome != 0
        if responded[self.marked].all() and responded[~self.marked].mean() < MOST:  # A redeemed coupon is no group.
            return "every marked row responded"
        overall, unmarked = self._surplus(np.ones_like(self.marked)), self._surplus(~self.marked)
        if unmarked < CLEARLY_SHORT and abs(overall) < min(AS_PLANNED, -unmarked):
            return "the arms are equal, or as planned, only with those rows"
        return None

    def _may_hide_a_group(self) -> bool:
        """Of a whole arm's mark: whether the split is uneven and unplanned, and the marked groups' outcomes differ."""
        return abs(self._surplus(np.ones_like(self.marked))) >= AS_PLANNED and self._groups_differ()

    def _surplus(self, rows: np.ndarray) -> float:
        """Return how many more of the rows got the arm than was planned, or than got control, in standard errors."""
        sample, assignment = self.sample, self.sample.campaign.assignment
        rows = rows & sample.leads & sample.pair(self.arm)
        chance = np.full(len(rows), 0.5)
        if assignment.propensity:
            chance = sample.pair_propensity(self.arm)
        elif planned := assignment.planned_share:
            of_arm = planned * sample.chance_of(self.arm) / sample.propensity
            chance = of_arm / (of_arm + 1 - planned)
        variance = (chance * (1 - chance))[rows].sum()
        return float((sample.treated - chance)[rows].sum() / np.sqrt(variance)) if variance else 0.0

    def _groups_differ(self) -> bool:
        """Return whether the arm's outcome differs by the column's values, by an analysis of variance."""
        rows = self.in_arm & self.sample.leads
        group, outcome = np.unique(self.column.rank[rows], return_inverse=True)[1], self.sample.outcome[rows]
        means, groups = np.bincount(group, outcome) / np.bincount(group), group.max() + 1
        if not 1 < groups < len(outcome):
            return False
        between, within = means[group].var() / (groups - 1), (outcome - means[group]).var() / (len(outcome) - groups)
        return bool(between > within * stats.f.isf(GROUPS_DIFFER, groups - 1, len(outcome) - groups))
