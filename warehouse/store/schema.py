"""Create and upgrade the stored schema.

sql/tables/ is the current format. Changing it takes a file in sql/migrations/N/, where N is the format
that it leads to, and a sample warehouse in tests/formats/. Macros and views hold no data, so they need no
migration: every write leaves this release's definitions in the file.
"""

import itertools
import logging

from liftdb.sql import InputError, templates, templates_digest
from liftdb.store.score_sets import ScoreSet, all_sets
from liftdb.store.session import HIDDEN_VIEWS, Session

log = logging.getLogger(__name__)


def current_format() -> int:
    return next(number for number in itertools.count(1) if not templates(f"migrations/{number + 1}"))


def public_objects() -> dict[str, str]:
    """Return the template of each public macro and view in `main`, by the object's name, which is the file's."""
    every_template = templates("macros") + templates("views") + templates("views/per_set")
    return {template.rpartition("/")[2]: template for template in every_template}


def stored_format(session: Session) -> int:
    """Return the file's format, which is 0 if it is not a warehouse yet. Refuse a newer one."""
    version = session.setting("format") if session.value("store/is_warehouse") else 0
    if version > current_format():
        raise InputError(
            f"This warehouse has format {version}, and this liftdb reads up to {current_format()}. Upgrade liftdb."
        )
    return version


def upgrade(session: Session) -> None:
    """Bring a new file, a user's own file or an older warehouse to the current format."""
    version = stored_format(session)
    if version == current_format():
        return
    if version:
        for number in range(version + 1, current_format() + 1):
            for template in templates(f"migrations/{number}"):
                session.run(template)
    else:
        create_set_tables(ScoreSet(session))
        for template in templates("tables"):
            session.run(template)
    session.save_setting("format", current_format())
    install_views(session)


def create_set_tables(score_set: ScoreSet) -> None:
    score_set.session.con.execute(f"create schema if not exists {score_set.tables}")
    for template in templates("tables/per_set"):
        score_set.session.run(template, tables=score_set.tables)


def install_views(session: Session) -> None:
    """Create the public macros and views, except where the user had taken the name first.

    They depend on the templates and the settings alone, so this is skipped while neither has changed.
    """
    record = session.setting("public_objects") or {"names": [], "fingerprint": None}
    fingerprint = f"{templates_digest()} {session.value('store/settings.digest')}"
    objects = public_objects()
    views = [name for name, template in objects.items() if template.startswith("views/")]
    is_new = set(record["names"]) != set(objects)  # Listing macros is slow, and only a new name can clash.
    existing = {name.casefold(): is_table for name, is_table in session.rows("store/names", macros=is_new)}
    views_are_there = all(existing.get(view.casefold()) is False for view in views)
    if record["fingerprint"] == fingerprint and views_are_there and not is_new:
        return

    def is_users(name: str) -> bool:
        return name.casefold() in existing and (name not in record["names"] or existing[name.casefold()])

    default_set, *named_sets = all_sets(session)
    hidden = list(filter(is_users, objects))
    session.con.execute(f"begin; drop schema if exists {HIDDEN_VIEWS} cascade")
    for name, template in objects.items():
        if name not in hidden:
            _install(default_set, template, "main")
            continue
        log.warning("Your own %s hides liftdb's. Rename yours to get both.", name)
        _install(default_set, template, HIDDEN_VIEWS)
    for score_set in named_sets:
        for template in templates("views/per_set"):
            _install(score_set, template, score_set.name)
    names = [name for name in objects if name not in hidden]
    session.save_setting("public_objects", {"names": names, "fingerprint": fingerprint})
    session.con.execute("commit")


def _install(score_set: ScoreSet, template: str, schema: str) -> None:
    """Templates name their object bare, so it lands in the schema in use."""
    session = score_set.session
    if schema == "main":
        session.run(template, score_set=score_set)
        return
    session.con.execute(f"create schema if not exists {schema}")
    with session.options(search_path=f"warehouse.{schema}"):
        session.run(template, score_set=score_set)
