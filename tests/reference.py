"""Make docs/reference.md from the commands' help and a warehouse's own comments: `python tests/reference.py`."""

import inspect
import operator
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import typer

import liftdb
from liftdb.cli.app import SHARED_OPTIONS, app
from liftdb.sql import templates
from liftdb.workflow import WORKFLOWS

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
REMAKE = "python tests/reference.py"
SHARED = [option.name for option in SHARED_OPTIONS]
SPEND_SET = "spend"  # Its views have every column.
INTRODUCTION = f"""\
# Reference

Every [command](#commands), [view](#views) and [macro](#macros), as the code describes it. `{REMAKE}` writes this page.
The Python functions that SQL can call are under [UDFs](sql.md#udfs).

## Commands

DB is the warehouse file. A SOURCE is a table, a view or a file, and in Python may be a data frame.
A command's method and its [`call`](sql.md#call) take its options by name, with `_` for `-`, and `source` for `--from`.
A repeatable option takes a list. `db` is `liftdb.connect(DB)`.

Every command but `demo` also takes these, which in Python go to `connect`:"""
ABOUT_VIEWS = """\
## Views

They are in the schema `main`. A named [score set](sets.md) has its own copy of those marked *per set*, in a
schema of its name. CustomerScores also has the columns of your customer table."""
ABOUT_MACROS = """\
## Macros

`tbl` is the name of a table, view or CTE, in quotes. `score`, `treated`, `outcome`, `grp` and `propensity` are its
columns, or expressions of them. Each value of `grp` is a cohort."""


def reference(folder: Path) -> str:
    db = liftdb.connect(folder / "reference.duckdb")
    sales = pd.DataFrame({"CustomerId": ["a", "b"], "Date": ["2024-01-01", "2024-02-29"], "Amount": [1.0, 2.0]})
    db.scores.setup(sales, date="Date", amount="Amount", set=SPEND_SET, target="spend")
    return "\n\n".join([*commands(db), *views(db), *macros(db)]) + "\n"


def commands(db: liftdb.Warehouse) -> Iterator[str]:
    found = dict(sorted(leaves(typer.main.get_command(app))))
    yield INTRODUCTION
    yield options(parameter for parameter in found["sql"].params if parameter.name in SHARED)
    yield contents(f"liftdb {name}" for name in found)
    for name, command in found.items():
        own = [parameter for parameter in command.params if parameter.name not in SHARED]
        ordered = [typed(parameter) for parameter in own if parameter.param_type_name == "argument"]
        yield f"### liftdb {name}"
        yield from map(help_paragraph, command.help.split("\n\n"))
        yield " · ".join([f"`{' '.join(['liftdb', name, *ordered])}`", *other_ways_to_run(db, name)])
        if described := [parameter for parameter in own if parameter.name != "db"]:
            yield options(described)


def leaves(command: Any, words: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield " ".join(words), command
    for name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, (*words, name))


def help_paragraph(text: str) -> str:
    line = " ".join(text.split()).removeprefix("Example: ")
    return f"```sh\n{line}\n```" if line.startswith("liftdb ") else line


def other_ways_to_run(db: liftdb.Warehouse, command: str) -> Iterator[str]:
    for workflow in WORKFLOWS.values():
        if workflow.command == command:
            method = command.replace(" ", ".")
            parameters = inspect.signature(operator.attrgetter(method)(db)).parameters.values()
            ordered = [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]
            arguments = ", ".join(ordered + ["..."] * (len(parameters) > len(ordered)))
            yield f"`db.{method}({arguments})`"
            yield f"`call {workflow.call}({arguments})`"


def typed(parameter: Any) -> str:
    """Return an argument or an option as it is written on the command line."""
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).strip("[]")
        return name if parameter.required else f"[{name}]"
    flags = ", ".join(parameter.opts)
    return flags if parameter.is_flag else f"{flags} {parameter.metavar or parameter.name.upper()}"


def options(parameters: Iterable[Any]) -> str:
    def meaning(parameter: Any) -> str:
        default = parameter.default
        shown = ", ".join(default) if isinstance(default, list | tuple) else default
        sentences = [parameter.help]
        if parameter.required:
            sentences.append("Required.")
        elif shown is not None and shown is not False and shown != "":
            sentences.append(f"Default: `{shown}`.")
        if parameter.multiple and "repeat" not in parameter.help.lower():
            sentences.append("Repeatable.")
        return " ".join(sentences)

    return table(["Argument", "Meaning"], [(f"`{typed(each)}`", meaning(each)) for each in parameters])


def views(db: liftdb.Warehouse) -> Iterator[str]:
    about = db.sql(
        "select view_name, comment from duckdb_views() where not internal and schema_name = 'main' order by all"
    )
    columns = db.sql(f"""
        select table_name, column_name, any_value(data_type) as data_type,
            arg_max(comment, schema_name = 'main') as meaning,
            bool_or(schema_name = '{SPEND_SET}') as is_per_set, not bool_or(schema_name = 'main') as is_only_for_spend
        from duckdb_columns() where not internal and schema_name in ('main', '{SPEND_SET}')
        group by table_name, column_name order by max(column_index), is_only_for_spend desc
    """)
    yield ABOUT_VIEWS
    yield contents(about.view_name)
    for name, comment in about.values:
        own = columns[columns.table_name == name]
        yield f"### {name}"
        yield comment + (" *Per set.*" if own.is_per_set.any() else "")
        rows = [
            (row.column_name, row.data_type, "In a spend set only. " * row.is_only_for_spend + row.meaning)
            for row in own.itertuples()
        ]
        yield table(["Column", "Type", "Meaning"], rows)


def macros(db: liftdb.Warehouse) -> Iterator[str]:
    """The catalog keeps no defaults, so each signature is read from its template."""
    folder = Path(liftdb.sql.__file__).parent
    sources = "".join(
        (folder / f"{name}.sql").read_text() for name in [*templates("macros"), *templates("macros/per_set")]
    )
    signatures = dict(re.findall(r"create or replace macro (\w+)\((.*)\) as", sources))
    db.sql("create table t as select *, 0.5 as score, true as treated, 1 as outcome from CustomerScores")
    stored = db.sql("""
        select function_name, comment, function_type = 'table_macro' from duckdb_functions()
        where not internal and schema_name = 'main' and function_type like '%macro' order by function_name
    """)
    yield ABOUT_MACROS
    for name, comment, returns_rows in stored.values:
        yield f"### {name}"
        yield f"`{name}({signatures[name]})`"
        yield comment
        if returns_rows:
            required = [each for each in signatures[name].split(", ") if ":=" not in each]
            returned = db.sql(f"describe from {name}({', '.join(required).replace('tbl', repr('t'))})")
            yield f"Columns: {', '.join(returned.column_name)}."


def contents(headings: Iterable[str]) -> str:
    return " · ".join(f"[{text.removeprefix('liftdb ')}](#{text.lower().replace(' ', '-')})" for text in headings)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PAGE.write_text(reference(Path(scratch)), encoding="utf-8")
