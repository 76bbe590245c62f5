"""How customers were put into the arms of an experiment."""

from dataclasses import dataclass, replace

from liftdb.inputs.sources import Source
from liftdb.sql import InputError


@dataclass(frozen=True)
class Assignment:
    treatment: str  # The column of arms.
    control: str  # The arm that got no contact.
    propensity: str | None = None  # The column of each customer's chance of any treatment, if it differed.
    planned_share: float | None = None  # Or that chance, if it was one for all and is known.
    strata: str | None = None  # The column of groups that each had a split of their own.
    cluster: str | None = None  # The column of groups that were assigned whole.
    observational: bool = False  # Whether nobody randomized, so that the chances must be estimated.
    doubt: str | None = None  # What is already known to have spoiled the comparison.

    def __post_init__(self) -> None:
        if self.observational and (self.propensity or self.planned_share or self.strata):
            raise InputError(
                "--observational is for a campaign that nobody randomized, while --propensity and --strata describe "
                "how one was randomized. Give one or the other."
            )

    def with_chance(self, source: Source, given: str | float | None) -> "Assignment":
        """Return the assignment with --propensity, which is a column or else the planned share."""
        if given is None or given == "":
            return self
        if isinstance(given, str) and source.find(given):
            return replace(self, propensity=given, planned_share=None)
        try:
            share = float(given)
        except ValueError:
            return replace(self, propensity=source.column(str(given)))  # It is not there, and this says so.
        if not 0 < share < 1:
            raise InputError(f"--propensity is a column, or the share planned for treatment, such as 0.5, not {given}.")
        return replace(self, propensity=None, planned_share=share)

    def with_treated_kept(self, share: float) -> "Assignment":
        """Return the assignment of the rows that remain when only this share of the treated is kept."""
        if self.planned_share is None:
            return self
        treated = self.planned_share * share
        return replace(self, planned_share=treated / (treated + 1 - self.planned_share))

    def within(self, source: Source) -> "Assignment":
        """Return the assignment with its columns spelled as the source spells them. Each must be there."""
        return replace(
            self,
            treatment=source.column(self.treatment),
            propensity=source.column(self.propensity) if self.propensity else None,
            strata=source.column(self.strata) if self.strata else None,
            cluster=source.column(self.cluster) if self.cluster else None,
        )

    @property
    def columns(self) -> list[str]:
        return [column for column in (self.treatment, self.propensity, self.strata, self.cluster) if column]

    @property
    def has_uneven_chances(self) -> bool:
        return bool(self.propensity or self.strata or self.observational)
