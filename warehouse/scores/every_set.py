"""Refresh every score set in one command. A guard that stops one set holds back no other."""

import logging
from collections.abc import Callable, Sequence

import pandas as pd

from liftdb.scores.sources.kinds import source_class
from liftdb.sql import InputError
from liftdb.store.clock import now
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session, own_sql
from liftdb.terms.setup import stored_setup

log = logging.getLogger(__name__)


def sets_to_refresh(session: Session) -> list[ScoreSet]:
    """The user's own raw scores come through `standardize`. With no other set, the refresh will say what to do."""
    in_use = sets_in_use(session)
    refreshed = [score_set for score_set in in_use if not source_class(stored_setup(score_set)).brings_raw_scores]
    return refreshed or in_use[:1] or [ScoreSet(session)]


def refresh_every(sets: Sequence[ScoreSet], refresh: Callable[[ScoreSet], pd.DataFrame]) -> pd.DataFrame:
    """Return the summaries of the sets that were refreshed. Its `attrs["alerts"]` names any that were stopped."""
    if len(sets) == 1:
        return refresh(sets[0])
    summaries, stops = [], []
    for score_set in sets:
        log.info("Refreshing the set %s.", score_set.name)
        session, started = score_set.session, now()
        try:
            with session.transaction(), own_sql(), session.scope():
                summaries.append(refresh(score_set))
        except InputError as error:
            stops.append(f"The set {score_set.name} stays as it was. {error}")
            log.warning("%s", stops[-1])
            session.run(
                "store/log_run",
                command="scores refresh",
                subject=score_set.name,
                started=started,
                ended=now(),
                error=str(error),
            )
    if not summaries:
        raise InputError("\n".join(stops))
    summary = pd.concat(summaries, ignore_index=True)
    summary.attrs["alerts"] = {"stopped": "\n".join(stops)} if stops else {}
    return summary
