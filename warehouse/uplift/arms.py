"""Choose which treated arms a fit keeps, and which of them a plan may send."""

import logging
from collections.abc import Collection, Mapping, Sequence

from liftdb.dialect.expressions import shell_word
from liftdb.sql import InputError, listing
from liftdb.store.session import Session

log = logging.getLogger(__name__)

SMALL = 0.1  # An arm with under this share of the largest treated arm's rows may be a stray label.
FEWEST_TO_MEASURE = 30


def find_label(session: Session, wanted: object, labels: Collection[str]) -> str | None:
    """Return the label that `wanted` means, whatever type the column was read as."""
    return session.value("uplift/campaign.find_label", wanted=wanted, labels=list(labels))


def keep_arms(session: Session, sizes: Mapping[str, int], wanted: Sequence[object]) -> dict[str, int]:
    """Return the rows of each treated arm that is `wanted` or, if none is named, of all but the tiniest strays."""
    kept = set()
    for each in wanted:
        if (label := find_label(session, each, sizes)) is None:
            raise InputError(
                f"--arm names {str(each)!r}, which is not one of the treated arms. Those are {listing(sizes, 20)}."
            )
        kept.add(label)
    if not wanted:
        strays = [arm for arm in small_arms(sizes) if sizes[arm] < FEWEST_TO_MEASURE]
        for arm in strays:
            log.warning("Left out the arm %r: its %d rows are too few to measure.", arm, sizes[arm])
        kept = set(sizes) - set(strays)
    return {arm: size for arm, size in sizes.items() if arm in kept}


def small_arms(sizes: Mapping[str, int]) -> list[str]:
    return [arm for arm, size in sizes.items() if size < SMALL * max(sizes.values())]


def unplanned_arms(sizes: Mapping[str, int]) -> list[str]:
    """Return the small arms, and warn that no plan will send them."""
    small = small_arms(sizes)
    others = " ".join(f"--arm {shell_word(arm)}" for arm in sizes if arm not in small)
    for arm in small:
        log.warning(
            "The arm %r has only %s rows, which is under a tenth of the largest arm, so its label may be a mistake. "
            "Its effect is measured, but no plan will send it. To leave it out, give %s. To let plans send it, name "
            "it with --arm too.",
            arm,
            f"{sizes[arm]:,}",
            others,
        )
    return small
