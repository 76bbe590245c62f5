"""Describe everything that a user's program can depend on. Run it to record a release: `surface.py > COMMIT.json`."""

import inspect
import json
import re
import tempfile
from pathlib import Path

import pandas as pd
import typer

import liftdb
from liftdb.cli.app import app
from liftdb.scripts.calls import WORKFLOWS

MACRO_CALLS = {
    "experiment_effect": "'t', treated, bought",
    "decile_uplift": "'t', score, treated, bought",
    "cumulative_gain": "'t', score, treated, bought",
    "uplift_metrics": "'t', score, treated, bought",
    "cumulative_lift": "'t', score, bought",
}


def commands(command=None, words=()):
    command = command or typer.main.get_command(app)
    found = {" ".join(words): {"ordered": [], "named": {}}}
    for parameter in command.params:
        default = None if parameter.required or parameter.default in ((), []) else parameter.default
        about = {"required": parameter.required, "default": json.loads(json.dumps(default, default=str))}
        if parameter.param_type_name == "argument":
            found[" ".join(words)]["ordered"].append(about | {"count": parameter.nargs})
            continue
        for flag in parameter.opts:
            found[" ".join(words)]["named"][flag] = about | {"flag": parameter.is_flag}
            if parameter.multiple:
                found[" ".join(words)]["named"][f"{flag} repeated"] = {"required": False}
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, (*words, name))
    return found


def signature(function):
    found = {"ordered": [], "named": {}}
    for parameter in inspect.signature(function).parameters.values():
        is_required = parameter.default is parameter.empty
        about = {"required": is_required, "default": None if is_required else repr(parameter.default)}
        if parameter.kind is parameter.KEYWORD_ONLY:
            found["named"][parameter.name] = about
        else:
            found["ordered"].append(about | {"name": parameter.name})
    return found


def methods(db):
    found = {"connect": signature(liftdb.connect), "Warehouse": signature(liftdb.Warehouse)}
    for prefix, owner in {"": db, "scores.": db.scores, "uplift.": db.uplift, "list.": db.list}.items():
        for name in dir(owner):
            if not name.startswith("_") and callable(getattr(owner, name)):
                found[prefix + name] = signature(getattr(owner, name))
    return found


def calls(db):
    """A call lists its arguments when it is given a wrong one."""
    found = {}
    for name in WORKFLOWS:
        try:
            db.sql(f"call {name}(no_such_argument := 1)")
        except liftdb.InputError as error:
            arguments = re.findall(r"'(\w+)'", str(error).partition("It takes")[2])
            found[name] = {"ordered": [], "named": {argument: {"required": False} for argument in arguments}}
    return found


def columns(db, relation):
    rows = db.sql(f"describe from {relation}")[["column_name", "column_type"]].values.tolist()
    return {"ordered": [{"required": False, "column": " ".join(row)} for row in rows], "named": {}}


def functions(db):
    """The stored macros, and the UDFs, which a statement registers by naming one."""
    rows = db.sql("""
        select function_name, parameters, return_type from duckdb_functions()
        where (database_name = 'warehouse' or regexp_matches(function_name, '^(predict_|explain_|lift_score)'))
            and 'lift_score(' != ''
    """)
    return {
        name: {
            "ordered": [{"required": False, "name": parameter} for parameter in parameters],
            "named": {f"returns {'rows' if pd.isna(returns) else returns}": {"required": False}},
        }
        for name, parameters, returns in rows.values
    }


def describe(folder):
    db = liftdb.connect(Path(folder) / "surface.duckdb")
    db.sql("create table t as select 0.5::double as score, true as treated, 1 as bought")
    views = db.sql("select view_name from duckdb_views() where not internal and schema_name = 'main'")["view_name"]
    return {
        "commands": commands(),
        "methods": methods(db),
        "calls": calls(db),
        "functions": functions(db),
        "macros": {name: columns(db, f"{name}({arguments})") for name, arguments in MACRO_CALLS.items()},
        "views": {name: columns(db, name) for name in views},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lines = [
            f"{json.dumps(f'{kind}: {name}')}: {json.dumps(about)}"
            for kind, items in describe(scratch).items()
            for name, about in sorted(items.items())
        ]
    print("{\n" + ",\n".join(lines) + "\n}")
