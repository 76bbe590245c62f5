"""Find, add and drop score sets."""

import datetime
import logging
import re
from pathlib import Path

import duckdb

from liftdb.scores.published import withdraw
from liftdb.sql import InputError, listing
from liftdb.store.models import drop_models, model_kinds
from liftdb.store.schema import create_set_tables, per_set_templates
from liftdb.store.score_sets import DEFAULT_SET, ScoreSet, all_sets, sets_in_use
from liftdb.store.session import Session

log = logging.getLogger(__name__)
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
SETTINGS = ("scores", "excluded_periods", "current_period", "customer_columns", "parquet")
TAKEN = re.compile(r"memory|system|temp|warehouse|information_schema|pg_catalog|scores|uplift|.*_v\d+", re.IGNORECASE)


def find_set(session: Session, name: str | None) -> ScoreSet:
    """Return the set of that name, in any letter case. With no name, it is the default set."""
    if found := _named(session, name):
        return found
    names = listing(score_set.name for score_set in sets_in_use(session))
    raise InputError(f"There is no score set {name!r}. Found: {names}. `liftdb scores setup --set NAME` adds one.")


def find_or_add_set(session: Session, name: str | None, warehouse: Path) -> ScoreSet:
    if found := _named(session, name):
        return found
    score_set = ScoreSet(session, str(name))
    _require_free_name(score_set, warehouse)
    create_set_tables(score_set)
    session.save_setting("score_sets", [*(session.setting("score_sets") or []), name])
    return score_set


def drop_set(score_set: ScoreSet) -> None:
    """Remove a set with its models, scores and settings. The tables that it read stay."""
    from liftdb.scores.versions import all_versions  # It imports the models' libraries, which finding a set need not.

    session = score_set.session
    withdraw(score_set, datetime.date.min, datetime.date.max)
    versions = [f"{score_set.model_stem}{version.number}" for version in all_versions(score_set)]
    labelled = [name for (name,) in session.rows("scores/labelled.models", tables=score_set.tables)]
    drop_models(session, versions if score_set.is_default else versions + labelled)
    objects = [template.split("/per_set/") for template in per_set_templates()]
    session.run(
        "scores/sets.drop",
        score_set=score_set,
        objects=objects,
        settings=[score_set.own_name(name) for name in SETTINGS],
    )
    session.reread_settings()
    if score_set.is_default:
        return
    session.save_setting("score_sets", [name for name in session.setting("score_sets") if name != score_set.name])
    try:
        session.con.execute(f"drop schema warehouse.{score_set.name}")
    except duckdb.DependencyException:
        log.warning("The schema %s stays, since it holds tables or views of your own.", score_set.name)


def _named(session: Session, name: str | None) -> ScoreSet | None:
    wanted = (DEFAULT_SET if name is None else name).casefold()
    return next((score_set for score_set in all_sets(session) if score_set.name.casefold() == wanted), None)


def _require_free_name(score_set: ScoreSet, warehouse: Path) -> None:
    """A set's name is that of its schema, and of its model for the UDFs."""
    session, name = score_set.session, score_set.name
    if not NAME.fullmatch(name):
        raise InputError(f"A set's name is letters, digits and underscores, and starts with a letter: not {name!r}.")
    its_models = re.compile(rf"{name}(_v\d+|/.*)?", re.DOTALL)
    clashes = {
        "is a schema of yours": name.casefold() in {schema.casefold() for (schema,) in session.rows("store/schemas")},
        "is a word of SQL or of liftdb's": TAKEN.fullmatch(name) or session.value("scores/sets.is_keyword", name=name),
        "is what other programs call this file": name.casefold() == warehouse.name.partition(".")[0].casefold(),
        "is taken by a model": any(map(its_models.fullmatch, model_kinds(session))),
    }
    for reason, does_clash in clashes.items():
        if does_clash:
            raise InputError(f"A set cannot be named {name!r}, which {reason}. Choose another name.")
