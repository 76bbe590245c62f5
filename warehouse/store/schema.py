"""Create and upgrade the stored schema.

sql/tables/ is the current format. Changing it takes a file in sql/migrations/N/, where N is the format
that it leads to, and a sample warehouse in tests/formats/. Macros and views hold no data, so they need no
migration: every write leaves this release's definitions in the file.
"""

import itertools
import logging

from liftdb.sql import InputError, templates, templates_digest
from liftdb.store.session import Session

log = logging.getLogger(__name__)


def current_format() -> int:
    return next(number for number in itertools.count(1) if not templates(f"migrations/{number + 1}"))


def public_objects() -> dict[str, str]:
    """Return the template of each public macro and view, by the object's name, which is the file's."""
    return {template.split("/")[1]: template for template in templates("macros") + templates("views")}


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
    session.con.execute("create schema if not exists _liftdb")
    folders = [f"migrations/{number}" for number in range(version + 1, current_format() + 1)] if version else ["tables"]
    for folder in folders:
        for template in templates(folder):
            session.run(template)
    session.save_setting("format", current_format())
    install_views(session)


def install_views(session: Session) -> None:
    """Create the public macros and views, except where the user had taken the name first.

    They depend on the templates and the settings alone, so this is skipped while neither has changed.
    """
    record = session.setting("public_objects") or {"names": [], "fingerprint": None}
    fingerprint = f"{templates_digest()} {session.value('store/settings_digest')}"
    is_new = set(record["names"]) != set(public_objects())  # Listing macros is slow; only a new name can clash.
    existing = {name.casefold(): is_table for name, is_table in session.rows("store/names", macros=is_new)}
    views_are_there = all(existing.get(view.split("/")[1].casefold()) is False for view in templates("views"))
    if record["fingerprint"] == fingerprint and views_are_there and not is_new:
        return
    session.con.execute("begin")
    installed = []
    for name, template in public_objects().items():
        if name.casefold() in existing and (name not in record["names"] or existing[name.casefold()]):
            log.warning("Your own %s hides liftdb's. Rename yours to get both.", name)
            continue
        session.run(template, setting=session.setting)
        installed.append(name)
    session.save_setting("public_objects", {"names": installed, "fingerprint": fingerprint})
    session.con.execute("commit")
