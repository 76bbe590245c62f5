"""Render a user's script as a Jinja template in a sandbox. A value is never read as SQL."""

import re
import traceback
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from liftdb.arguments import several
from liftdb.dialect.tokens import tokenize
from liftdb.sql import InputError, ident, listing, literal

# Private-use characters stand in for values until the SQL around them is known, and tag each line of the source.
VALUE, LINE = re.compile("\ue000(\\d+)\ue000"), re.compile("\ue001(\\d+)\ue001")


class _TagLines(Extension):
    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            if token.type == "data":
                lines = enumerate(token.value.split("\n"), token.lineno)
                token = token._replace(value="\n".join(f"\ue001{number}\ue001{text}" for number, text in lines))
            yield token


class _Text(str):
    """A --var is always text, and `{% if name %}` should still be false for `name=false`."""

    def __bool__(self) -> bool:
        return self.lower() not in {"", "false", "no", "0"}


class TableName(str):
    """It is written as a name. As text, `id not in ({{ frame }})` would quietly hold for every id."""


def _plain(value: object) -> object:
    if hasattr(type(value), "collect"):  # As text, it would be its plan.
        raise TypeError(f"A {type(value).__name__} has no rows yet. Call its collect() first")
    if isinstance(value, str):
        return value if isinstance(value, TableName) else _Text(value)
    return several(value) if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes) else value


def render_script(script: str, variables: Mapping[str, object]) -> tuple[str, list[int]]:
    """Return the SQL, and for each of its lines the line of the script that it came from."""
    values: list[tuple[object, bool]] = []

    def stand_in(value: object, is_name: bool = False) -> Markup:
        if isinstance(value, Markup):  # A macro's output, or a name already marked.
            return value
        str(value)  # An undefined variable fails here.
        values.append((value, is_name))
        return Markup(f"\ue000{len(values) - 1}\ue000")

    @jinja2.pass_context  # So that Jinja does not call it while compiling.
    def finalize(_: Any, value: object) -> Markup:
        return stand_in(value, is_name=isinstance(value, TableName))

    environment = SandboxedEnvironment(
        undefined=jinja2.StrictUndefined, autoescape=True, finalize=finalize, extensions=[_TagLines]
    )
    environment.filters["identifier"] = lambda value: stand_in(value, is_name=True)
    try:
        unused = variables.keys() - meta.find_undeclared_variables(environment.parse(script))
        tagged = environment.from_string(script).render({name: _plain(value) for name, value in variables.items()})
    except Exception as error:  # The template is the user's program, so whatever it raises is theirs to fix.
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        line = getattr(error, "lineno", None) or (frames[-1].lineno if frames else 1)
        hint = " Give it with --var NAME=VALUE." if isinstance(error, jinja2.UndefinedError) else ""
        raise InputError(f"Line {line}: {str(error).rstrip('.')}.{hint}") from None

    if unused:
        raise InputError(f"The script has no variable {listing(sorted(unused))}. Check its spelling.")

    sql = LINE.sub("", tagged)
    tokens, lines = tokenize(sql), []

    def fill(found: re.Match[str]) -> str:
        value, is_name = values[int(found[1])]
        around = next((token.text for token in tokens if token.start <= found.start() < token.end), None)
        if around is None:
            return ""  # In a comment.
        if around[0] in "'\"":
            return str(value).replace(around[0], around[0] * 2)
        if around != found[0]:
            raise InputError(
                f"A value must stand alone or inside plain quotes, not in {VALUE.sub('{{ ... }}', around)}."
            )
        return ident(str(value)) if is_name else literal(value)

    line = 1
    for text in tagged.split("\n"):
        line = int(tag[1]) if (tag := LINE.search(text)) else line
        lines += [line] * (1 + sum(str(values[int(index)][0]).count("\n") for index in VALUE.findall(text)))
    return VALUE.sub(fill, sql), lines
