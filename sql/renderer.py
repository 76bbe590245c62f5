"""Render the SQL templates.

Nothing is quoted for you: a name goes through `| ident`, a value through `| literal`.
Every template sees the shared expressions of lib/common.sql as `lib`.
"""

import datetime
import functools
import hashlib
import marshal
import numbers
import re
import sys
from pathlib import Path
from typing import Any

import jinja2

from liftdb.sql.cache import cached

NUMBER_OR_BOOLEAN = re.compile(r"boolean|float|double|decimal|u?(integer|(tiny|small|big|huge)int)")  # A type's id.


def ident(name: str) -> str:
    """Quote a table or column name."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """Quote a value."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case numbers.Integral():
            return f"({int(value)})"  # The brackets keep `1 -` and `-1` from making a comment.
        case numbers.Real():
            return f"'{float(value)!r}'::double"
        case datetime.datetime():
            return f"timestamp '{value.isoformat(' ')}'"
        case datetime.date():
            return f"date '{value.isoformat()}'"
        case list() | tuple():
            return "[" + ", ".join(map(literal, value)) + "]"
    return "'" + str(value).replace("'", "''") + "'"


class CompiledOnce(jinja2.Environment):
    """A folder's templates. Each is compiled once, and then read from the user's cache."""

    def __init__(self, folder: Path, *, autoescape: bool = False) -> None:
        loader = jinja2.FileSystemLoader(folder)
        super().__init__(loader=loader, autoescape=autoescape, undefined=jinja2.StrictUndefined, auto_reload=False)

    def compile(self, source: Any, name: Any = None, filename: Any = None, *others: Any, **options: Any) -> Any:
        compile_it = functools.partial(super().compile, source, name, filename, *others, **options)
        made_of = (source, filename, self.autoescape, jinja2.__version__, sys.version)
        return marshal.loads(cached("templates", made_of, lambda: marshal.dumps(compile_it())))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = CompiledOnce(Path(__file__).parent)
    environment.filters.update(ident=ident, literal=literal)
    environment.globals["lib"] = environment.get_template("lib/common.sql").module
    return environment


def render(template: str, /, **parameters: object) -> str:
    """Return the SQL of a template, named by its path without `.sql`.

    A step with several statements keeps them in one file, as Jinja macros: "store/runs.add" is `add` in runs.sql.
    """
    path, _, statement = template.partition(".")
    file = _environment().get_template(f"{path}.sql")
    return str(getattr(file.module, statement)(**parameters)) if statement else file.render(parameters)


def definition(template: str) -> Any:
    """Return what a template defines, its variables and macros, as attributes."""
    return _environment().get_template(f"{template}.sql").module


def templates(folder: str) -> list[str]:
    """Return the names of a folder's templates, in alphabetical order."""
    return sorted(f"{folder}/{path.stem}" for path in (Path(__file__).parent / folder).glob("*.sql"))


@functools.cache
def templates_digest() -> str:
    """Return a hash that changes with any template."""
    paths = sorted(Path(__file__).parent.rglob("*.sql"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
