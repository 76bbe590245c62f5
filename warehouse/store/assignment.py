"""How customers were put into the arms of an experiment."""

from dataclasses import dataclass, replace

from liftdb.store.sources import Source


@dataclass(frozen=True)
class Assignment:
    treatment: str  # The column of arms.
    control: str  # The arm that got no contact.
    propensity: str | None = None  # The column of each customer's chance of any treatment, if it differed.

    def within(self, source: Source) -> "Assignment":
        """Return the assignment with its columns spelled as the source spells them. Each must be there."""
        return replace(
            self,
            treatment=source.column(self.treatment),
            propensity=self.propensity and source.column(self.propensity),
        )

    @property
    def columns(self) -> list[str]:
        return [column for column in (self.treatment, self.propensity) if column]
