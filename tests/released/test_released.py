"""What a release offered stays, in its order and with its defaults. What is new comes after it, and is optional."""

import copy
import json
from pathlib import Path

from released.surface import describe

RELEASES = sorted(Path(__file__).parent.glob("*.json"))
# What changed on purpose. CHANGELOG.md has the upgrade step for each.
ANNOUNCED = ["commands: list plan: --holdout changed", "methods: list.plan: holdout changed"]


def is_kept(released, current):
    """A required argument may become optional. Nothing else may change."""
    if released["required"] and current:
        current = current | {"required": True, "default": None}
    return current == released


def breaks(released, current):
    found = [f"{name} is gone" for name in released.keys() - current.keys()]
    for name in released.keys() & current.keys():
        before, now = (dict(enumerate(side[name]["ordered"])) | side[name]["named"] for side in (released, current))
        found += [f"{name}: {key} changed" for key in before if not is_kept(before[key], now.get(key))]
        found += [f"{name}: {key} is new and required" for key in now.keys() - before.keys() if now[key]["required"]]
    return sorted(found)


def test_nothing_released_is_gone_or_changed(tmp_path):
    current = {f"{kind}: {name}": about for kind, items in describe(tmp_path).items() for name, about in items.items()}
    assert RELEASES
    assert [found for release in RELEASES for found in breaks(json.loads(release.read_text()), current)] == ANNOUNCED


def test_a_lost_view_a_moved_column_and_a_changed_default_are_noticed():
    released = json.loads(RELEASES[0].read_text())
    changed = copy.deepcopy(released)
    del changed["views: Runs"]
    changed["views: Status"]["ordered"].insert(9, {"required": False, "column": "New DATE"})
    changed["commands: scores setup"]["named"]["--seed"]["default"] = 1
    assert breaks(released, changed) == [
        "commands: scores setup: --seed changed",
        "views: Runs is gone",
        "views: Status: 9 changed",
    ]
