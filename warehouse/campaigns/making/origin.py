"""Find what a list's query draws on."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from liftdb.dialect.statements import Scan, scans_behind, tables_behind
from liftdb.inputs.sources import Source
from liftdb.sql import InputError, listing, render
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session

log = logging.getLogger(__name__)
UPLIFT_TABLES = {("_liftdb", "uplift_contacts"), ("_liftdb", "uplift_scores")}


def set_read_by(session: Session, query: str) -> ScoreSet:
    """Return the score set whose outcomes should measure a list: the one that its query reads, or the only one."""
    sets = sets_in_use(session)
    if len(sets) < 2:
        return sets[0] if sets else ScoreSet(session)
    read = tables_behind(session, query)
    found = (
        [each for each in sets if (each.tables, "segments") in read]
        or [each for each in sets if each.is_default]
        or [each for each in sets if (each.tables, "customer_values") in read]
    )
    if len(found) != 1:
        names = listing(each.name for each in found or sets)
        raise InputError(
            "liftdb cannot tell which score set this list belongs to. The set decides the list's period, and what "
            f"counts as a conversion. Give --set: {names}."
        )
    log.info("The list belongs to the set %s, whose period and purchases will measure it.", found[0].name)
    return found[0]


def reads_a_policy(session: Session, query: str) -> bool:
    return ("_liftdb", "uplift_contacts") in tables_behind(session, query)


@dataclass(frozen=True)
class Experiment:
    """What a list must know of an experiment whose scores or policy it was drawn from."""

    name: str
    is_amount: bool
    ids_are_row_numbers: bool  # Although the fit had ids.
    has_scored_ids: bool
    doubt: str | None
    caveat: str | None


def experiments_read_by(session: Session, query: str, rows: Source) -> list[Experiment]:
    """Return the experiments in the query's Experiment column or, without one, those that could have given its rows."""
    column = rows.find("Experiment")
    scans = [] if column else [scan for scan in scans_behind(session, query) if scan.table in UPLIFT_TABLES]
    if not column and not scans:
        return []
    found = session.rows(
        "campaigns/making/origin.experiments",
        rows=rows.sql,
        column=column,
        id=rows.column("CustomerId"),
        possible=None if column else sorted(set().union(*(_experiments_passing(session, scan) for scan in scans))),
    )
    return [Experiment(*row) for row in found]


def _experiments_passing(session: Session, scan: Scan) -> set[str]:
    """Return the experiments whose names pass the scan's filters, which DuckDB's plan gives as SQL.

    A filter that needs any other column rules no experiment out, so a list never inherits too little.
    """
    names = [name for (name,) in session.rows("campaigns/making/origin.names")]
    with session.con.cursor() as apart:  # A filter that fails must not end the transaction of a dry run.
        for condition in (each.removeprefix("optional: ") for each in scan.filters):
            query = render("campaigns/making/origin.passing", names=names, condition=condition)
            with contextlib.suppress(duckdb.Error):
                names = [name for (name,) in apart.execute(query).fetchall()]
    return set(names)


def vet_origin(experiments: Sequence[Experiment]) -> str | None:
    """Refuse row numbers that would pass for ids. Return any doubt about the experiments that chose the members."""
    for experiment in experiments:
        if experiment.ids_are_row_numbers:
            raise InputError(
                f"The CustomerIds of {experiment.name!r} are row numbers, since the table last scored lacked the id "
                "column of the fit. Run `liftdb uplift score` again with --id, and then make the list."
            )
        if experiment.caveat:
            log.warning("The list's members were chosen by the experiment %s. %s", experiment.name, experiment.caveat)
    doubt = " ".join(
        f"The list's members were chosen by the experiment {each.name}, which is in doubt. {each.doubt}"
        for each in experiments
        if each.doubt
    )
    if doubt:
        log.warning("%s", doubt)
    return doubt or None
