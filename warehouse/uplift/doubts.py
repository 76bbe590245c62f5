"""Notice from a campaign's rows that its arms were not assigned as liftdb was told.

A doubt is a few sentences that name what was seen and the option that would account for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liftdb.dialect.expressions import shell_word
from liftdb.sql import listing
from liftdb.store.session import Session
from liftdb.udfs.uplift.splits import evidence_by_band, evidence_by_group, share_in_one_arm
from liftdb.uplift.campaign import Campaign
from liftdb.uplift.columns import Column
from liftdb.uplift.marks import Mark
from liftdb.uplift.sample import Sample
from liftdb.uplift.vetting import Vetted

OPENING = "The arms do not look randomized:"
NOT_ALIKE = "The features cannot make the arms alike:"
ODDS_PER_TEST = 3  # The likelihood ratio that raises a doubt, times the number of columns and arms that were tried.
NEARLY_ALL = 0.9
UNLIKELY = 0.001  # The p-value under which a count raises one.


@dataclass(frozen=True)
class Finding:
    """A column by which the split differs."""

    column: Column
    evidence: float
    fixes_arm: bool
    mark: Mark | None  # If it marks no control, and is judged by that.


def doubt_of(session: Session, sample: Sample, vetted: Vetted, arm: str, imbalanced: Sequence[str] = ()) -> str | None:
    """Return why an arm and control cannot be compared, or None. `imbalanced` names features whose means differ."""
    if sample.campaign.assignment.observational:
        return _unexplained_choice(sample, vetted, arm, imbalanced)
    if sample.campaign.assignment.doubt:
        return sample.campaign.assignment.doubt
    doubt = (
        _against_plan(session, sample)
        or _uneven_blanks(session, sample.campaign, arm)
        or _uneven_split(session, sample, vetted, arm, imbalanced)
    )
    return doubt and f"{OPENING} {doubt}"


def _against_plan(session: Session, sample: Sample) -> str | None:
    campaign, assignment = sample.campaign, sample.campaign.assignment
    if not assignment.planned_share and not assignment.propensity:
        return None
    planned = assignment.planned_share or float(sample.propensity[sample.leads].mean())
    if assignment.planned_share and not assignment.cluster:
        treated, units = campaign.size - campaign.controls, campaign.size
    else:
        treated, units = int(sample.treated[sample.leads].sum()), int(sample.leads.sum())
    if session.value("uplift/balance.of_split", treated=treated, units=units, planned=planned) >= UNLIKELY:
        return None
    return (
        f"{treated / units:.1%} were treated where {planned:.1%} was planned, a split that chance cannot explain. "
        "Rows may have been lost from one arm, or counted twice. Find them, or correct --propensity."
    )


def _uneven_blanks(session: Session, campaign: Campaign, arm: str) -> str | None:
    if campaign.assignment.has_uneven_chances or campaign.assignment.cluster:  # Blanks may then differ by design.
        return None
    known = {arm: campaign.arms[arm], campaign.control: campaign.controls}
    counts = [(campaign.blanks[label], campaign.blanks[label] + rows) for label, rows in known.items()]
    has_blanks = any(blanks for blanks, _ in counts)
    if not has_blanks or session.value("uplift/balance.of_blanks", arm=counts[0], control=counts[1]) >= UNLIKELY:
        return None
    of_arm, of_control = (blanks / rows for blanks, rows in counts)
    return (
        f"{campaign.outcome.name!r} is blank for {of_arm:.1%} of {arm!r} and {of_control:.1%} of control, so the rows "
        "that are left are not alike. If a blank means no sale, count it as 0 with coalesce in --outcome."
    )


def _uneven_split(session: Session, sample: Sample, vetted: Vetted, arm: str, imbalanced: Sequence[str]) -> str | None:
    findings = _findings(sample, vetted, arm, list(sample.columns), imbalanced)
    doubts_of_marks = [found.mark.doubt(session) for found in findings if found.mark]
    others = [found for found in findings if not found.mark]
    # A wave with no control also explains why its customers' traits differ, so it is the one to name.
    if doubt := next(filter(None, doubts_of_marks), None):
        return doubt
    return _in_words(others, _assigned_units(sample, arm)[0], vetted.suspect) if others else None


def _unexplained_choice(sample: Sample, vetted: Vetted, arm: str, imbalanced: Sequence[str]) -> str | None:
    """Where nobody randomized, the estimated chances must balance the features, and account for the other columns."""
    if imbalanced:
        return (
            f"{NOT_ALIKE} even weighted by their estimated chances, they differ in {listing(imbalanced)}. Fit on the "
            "customers who might have been in either arm, or hold out a random share of the next campaign."
        )
    findings = _findings(sample, vetted, arm, list(vetted.left_out))
    # A whole arm's send date or offer code is no reason for the choice.
    findings = [found for found in findings if not (found.mark and found.mark.is_whole_arm)]
    if not findings:
        return None
    name = findings[0].column.name
    return (
        f"{NOT_ALIKE} the contact follows {name!r}, which is no feature ({vetted.left_out[name]}). Make it one, or "
        f"give --cluster {shell_word(name)} if its groups were chosen whole. If it was recorded after the contact, "
        f"give --exclude {shell_word(name)}."
    )


def _findings(
    sample: Sample, vetted: Vetted, arm: str, columns: Sequence[str], imbalanced: Sequence[str] = ()
) -> list[Finding]:
    rows, chance = _assigned_units(sample, arm)
    enough = np.log(ODDS_PER_TEST * max(len(sample.columns), 1) * len(sample.campaign.arms))
    findings = []
    for name in columns:
        column = None if name in vetted.results else sample.column(name)
        if column is None:
            continue
        mark = Mark.find(sample, arm, column, vetted.remarks)
        if mark and mark.is_whole_arm and not mark.is_blank_in_control:
            if not mark.may_set_control_apart():
                continue
            mark = None
        rank, treated = column.rank[rows], sample.treated[rows]
        by_value = evidence_by_group(rank, treated, chance)
        # The order of ids says only how the file was sorted.
        by_band = 0.0 if name in vetted.identifiers else evidence_by_band(rank, treated, chance)
        if max(by_value, by_band) > enough or name in imbalanced:
            fixes_arm = by_value > enough and share_in_one_arm(rank, treated) >= NEARLY_ALL
            findings.append(Finding(column, max(by_value, by_band), fixes_arm, mark))
    # A store or a customer explains why its traits differ too, so it is the one to name.
    findings.sort(key=lambda found: (not found.fixes_arm, found.column.is_fractional, -found.evidence))
    return findings


def _assigned_units(sample: Sample, arm: str) -> tuple[np.ndarray, np.ndarray]:
    """Return one row for each unit assigned to the arm or to control, and its chance of the arm."""
    rows = np.flatnonzero(sample.pair(arm) & sample.leads)
    if sample.campaign.assignment.propensity or sample.campaign.assignment.observational:
        return rows, sample.pair_propensity(arm)[rows]
    stratum = sample.stratum[rows]
    chance = np.bincount(stratum, sample.treated[rows])[stratum] / np.bincount(stratum)[stratum]
    could_be_either = (chance > 0) & (chance < 1)
    return rows[could_be_either], chance[could_be_either]


def _in_words(findings: Sequence[Finding], rows: np.ndarray, settle_outcome: Sequence[str]) -> str:
    first = findings[0].column
    name, option = first.name, shell_word(first.name)
    otherwise = f"If it was recorded after the contact, give --exclude {option}."
    if findings[0].fixes_arm:
        return (
            f"the arm follows {name!r}, which repeats: {len(rows):,} rows hold {len(np.unique(first.rank[rows])):,} "
            f"values. If each was assigned whole, and at random, give --cluster {option}. {otherwise}"
        )
    if name in settle_outcome:
        return (
            f"they differ in {name!r}, some of whose values settle the outcome. {otherwise} Only if it was known "
            f"before, and the split differs by it by design, give --strata {option}."
        )
    return (
        f"they differ in {listing(found.column.name for found in findings)}. If the split differs by {name!r} by "
        f"design, give --strata {option}, or the known chances as --propensity. If nobody randomized, give "
        f"--observational. {otherwise}"
    )
