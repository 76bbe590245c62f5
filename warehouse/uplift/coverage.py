"""Record whom a campaign covered, so that its models speak only for customers like them."""

from collections.abc import Sequence

from liftdb.inputs.features import Profile, is_number, is_text
from liftdb.store.session import Session
from liftdb.udfs.inputs.features import Feature, matrix
from liftdb.udfs.uplift import coverage
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import Overlap, Ranges
from liftdb.uplift.history import Joined

MOST_ROWS = 30_000  # Of the tested, and of the others.


def among_all(session: Session, history: Joined, excluded: Sequence[str]) -> Overlap | None:
    """Compare the campaign's customers with all the others, by their features on the same day."""
    names = {column: name for column, name in history.names.items() if name not in excluded}
    about = {"rows": history.rows.sql, "id": history.id, "wide": history.everyone, "names": names}
    rows, features = session.keep("uplift/history.tested_or_not", **about, most=MOST_ROWS), []
    for name, kind in session.columns(rows).items():
        if name in names.values() and is_number(kind):
            features.append(Feature(name))
        elif (
            name in names.values() and is_text(kind) and not (text := Profile.of(session, rows.name, name, kind)).fault
        ):
            features.append(Feature(name, text.levels))
    if not features:
        return None
    table = session.con.table(rows.name).to_arrow_table()
    is_tested, people = table["__is_tested"].to_numpy(), table["__people"].to_numpy()
    return coverage.among_all(features, matrix(features, table), is_tested, people)


def own_ranges(trial: Trial, history: Joined | None) -> list[Ranges]:
    """Return the ranges of the user's own features. Those of the warehouse, such as Tenure, grow with time."""
    joined = history.names.values() if history else ()
    own = [column for column, feature in enumerate(trial.features) if feature.name not in joined]
    return [coverage.ranges([trial.features[column] for column in own], trial.values[:, own])] if own else []
