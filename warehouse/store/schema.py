"""Create and upgrade the stored schema.

sql/tables/ is the current format. Changing it takes a file in sql/migrations/N/, where N is the format
that it leads to, and a sample warehouse in tests/formats/. Macros and views hold no data, so they need no
migration: every write leaves this release's definitions in the file.
"""

import hashlib
import itertools
import logging
from typing import Any

from liftdb.sql import InputError, render, templates, templates_digest
from liftdb.store.score_sets import ScoreSet, all_sets
from liftdb.store.session import HIDDEN_VIEWS, Session

log = logging.getLogger(__name__)
HAS_THE_USERS_COLUMNS = "views/per_set/CustomerScores"  # Their types may change while its SQL stays the same.


def current_format() -> int:
    return next(number for number in itertools.count(1) if not templates(f"migrations/{number + 1}"))


def per_set_templates() -> list[str]:
    """Return the templates of the macros and views that every score set has in its schema."""
    return templates("macros/per_set") + templates("views/per_set")


def public_objects() -> dict[str, str]:
    """Return the template of each public macro and view in `main`, by the object's name, which is the file's."""
    every_template = templates("macros") + templates("views") + per_set_templates()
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
                session.run(template, sets=[score_set.tables for score_set in all_sets(session)])
                session.reread_settings()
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
    _mark_withheld(session)
    record: dict[str, Any] = {"names": [], "fingerprint": None, "digests": {}} | (
        session.setting("public_objects") or {}
    )
    fingerprint = f"{templates_digest()} {session.value('store/settings.digest')}"
    objects = public_objects()
    views = [name for name, template in objects.items() if template.startswith("views/")]
    is_new = set(record["names"]) != set(objects)  # Listing macros is slow, and only a new name can clash.
    existing = {name.casefold(): is_table for name, is_table in session.rows("store/names", macros=is_new)}
    is_intact = not is_new and all(existing.get(view.casefold()) is False for view in views)
    if is_intact and record["fingerprint"] == fingerprint:
        return

    def is_users(name: str) -> bool:
        return name.casefold() in existing and (name not in record["names"] or existing[name.casefold()])

    hidden = list(filter(is_users, objects))
    for name in hidden:
        log.warning(
            "Your own %s hides liftdb's view or macro of the same name. Rename yours to get both.",
            name,
        )
    default_set, *named_sets = all_sets(session)
    wanted = [(HIDDEN_VIEWS if name in hidden else "main", template, default_set) for name, template in objects.items()]
    wanted += [(each.name, template, each) for each in named_sets for template in per_set_templates()]

    is_same_release = is_intact and str(record["fingerprint"]).startswith(templates_digest())
    installed, digests = record["digests"] if is_same_release else {}, {}
    session.con.execute(f"begin; drop schema if exists {HIDDEN_VIEWS} cascade")
    for schema, template, score_set in wanted:
        key, sql = f"{schema} {template}", render(template, score_set=score_set)
        digests[key] = hashlib.sha256(sql.encode()).hexdigest()[:16]
        if installed.get(key) != digests[key] or template == HAS_THE_USERS_COLUMNS:
            _run_in(session, schema, sql)
    names = [name for name in objects if name not in hidden]
    session.save_setting("public_objects", {"names": names, "fingerprint": fingerprint, "digests": digests})
    session.con.execute("commit")


def _mark_withheld(session: Session) -> None:
    """Flag the customers whom the score views leave out. To work that out in a view would take seconds a query."""
    if (withholding := session.value("purchases/numbers.withholding")) != session.setting("withholding"):
        session.run("purchases/numbers.mark_withheld", session=session)
        session.save_setting("withholding", withholding)


def _run_in(session: Session, schema: str, sql: str) -> None:
    """Templates name their object bare, so it lands in the schema in use."""
    session.con.execute(f"create schema if not exists {schema}")
    with session.options(search_path=f"warehouse.{schema}"):
        session.con.execute(sql)
