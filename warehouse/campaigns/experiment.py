"""A measured list as an experiment, for `uplift fit --list`."""

from liftdb.campaigns.changes import take_in_outcomes
from liftdb.campaigns.stored import stored_list
from liftdb.inputs.sources import Source
from liftdb.sql import InputError
from liftdb.store.session import Session
from liftdb.terms.assignment import Assignment
from liftdb.uplift.history import as_source, with_features


def list_campaign(session: Session, experiment: str, name: str) -> tuple[Source, str, Assignment, str]:
    """Return a list's customers with features from before its send, then the id, assignment and outcome."""
    window = stored_list(session, name).window
    take_in_outcomes(session, name)
    members = session.keep("campaigns/lists.as_experiment", name=name)
    [about] = session.rows("campaigns/lists.about_experiment", name=name, rows=members)
    with_outcome, held_out, categories, holdout = about
    if not held_out:
        raise InputError(f"The list {name!r} has no holdout, so it is no experiment.")
    if not with_outcome:
        raise InputError(
            f"The outcomes of {name!r} are not in yet. Load the purchases through {window.last_day} first."
        )
    if doubt := dict(session.rows("campaigns/lists.in_doubt")).get(name):
        doubt = f"The list {name} is in doubt. {doubt}"
    rows = as_source(session, f"list {name}", members)
    rows, id = with_features(session, experiment, rows, "CustomerId", window.first_day, fitting=True, listed=categories)
    return rows, id, Assignment("Arm", "Holdout", planned_share=1 - holdout, doubt=doubt), "Converted"
