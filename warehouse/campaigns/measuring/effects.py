"""What each offer does, by the holdouts of all its mailings. udfs/plans/effects.py has the model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from liftdb.store.relations import Relation
from liftdb.store.session import Session

if TYPE_CHECKING:
    from liftdb.udfs.plans.effects import Effects

Guesses = Mapping[tuple[str, str | None], float]
DIGITS = 9  # Stored estimates are rounded, so that the order of a sum cannot show in them.


def read_evidence(session: Session) -> Relation:
    return session.keep("campaigns/measuring/effects.evidence")


def fit_effects(session: Session, evidence: Relation, guesses: Guesses) -> "Effects":
    """Return the posterior. `guesses` replace the first guesses that earlier plans gave."""
    from liftdb.udfs.plans.effects import Cell, Effects, Evidence  # SciPy is slow to import.

    arms = session.rows("campaigns/measuring/effects.arms", evidence=evidence)
    cells = [None if held_out else Cell(*cell) for _, _, held_out, *cell in arms]
    strata = np.array([stratum for _, stratum, *_ in arms], int)
    tallies = session.run("campaigns/measuring/effects.tallies", evidence=evidence).fetchnumpy().values()
    earlier = {(key, category): guess for key, category, guess in session.rows("campaigns/measuring/effects.guesses")}
    return Effects(Evidence(cells, strata, *map(np.asarray, tallies)), {**earlier, **guesses})


def renew_effects(session: Session) -> None:
    """Store the posterior for each list's contacts, and for OfferEffects."""
    session.run("campaigns/measuring/effects.clear")
    evidence = read_evidence(session)
    if not (summaries := session.rows("campaigns/measuring/effects.summaries", evidence=evidence)):
        return
    from liftdb.udfs.plans.effects import Cell

    effects = fit_effects(session, evidence, {})
    rows = session.rows("campaigns/measuring/effects.contacted_cells", evidence=evidence)
    contacted = [(name, Cell(*cell)) for name, *cell in rows]

    def estimate(cells: Sequence[Cell], weights: Sequence[float] | None = None) -> list[float]:
        return [round(figure, DIGITS) for figure in effects.estimate(cells, weights)]

    of_lists = [(name, cell.offer, cell.category, cell.kind, *estimate([cell])) for name, cell in contacted]
    _save(session, "list_effects", of_lists)
    latest_month, of_offers = max(cell.month for _, cell in contacted), []
    for key, kinds, weights, offer, category, kind, *counts in summaries:
        cells = [Cell(key, category, each, latest_month) for each in kinds]
        of_offers.append((offer, category, kind, *estimate(cells, weights), *counts))
    _save(session, "offer_effects", of_offers)


def _save(session: Session, table: str, rows: Sequence[tuple]) -> None:
    columns = {str(number): column for number, column in enumerate(zip(*rows, strict=True))}
    session.run("campaigns/measuring/effects.save", table=table, rows=session.take(table, pa.table(columns)))
