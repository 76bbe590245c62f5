"""Declare a workflow once, as a method. Its `call`, its row in Runs and its command's options come from that.

The command line reads these declarations to print its help, so the modules that hold them import nothing heavy
at the top: each method imports its steps when it runs.
"""

import functools
import inspect
import re
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from liftdb.arguments import Data, Frame, checked, several

__all__ = ["WORKFLOWS", "Argument", "Data", "Frame", "Workflow", "several", "workflow"]

Method = TypeVar("Method", bound=Callable[..., Any])
DOCUMENTED_ARGUMENT = re.compile(r"^    (\w+)(?: \((\S+)\))?: (.+(?:\n        .+)*)", re.MULTILINE)


@dataclass(frozen=True)
class Argument:
    name: str
    kind: type  # bool, int, float, str, list or dict: what a command or a call must turn its text into.
    is_required: bool
    default: Any
    about: str
    placeholder: str | None  # How help shows the value, such as COL.


@dataclass(frozen=True)
class Workflow:
    command: str  # Such as "scores refresh", which is the method `db.scores.refresh`.
    call: str
    arguments: Mapping[str, Argument]
    writes: bool


WORKFLOWS: dict[str, Workflow] = {}  # By the name of the call.


def workflow(
    command: str, *, call: str, subject: str = "", writes: bool = True, compact: bool = False
) -> Callable[[Method], Method]:
    """Declare a method of an object that has a `store`. Under "Args:", it needs a line `name (PLACEHOLDER): meaning`.

    One that `writes` runs on a copy of the file, as `self.store.session`, and gets a row in Runs. Its `subject`
    there may name arguments in braces. With `compact`, the rows that it deletes leave the file's bytes.
    """

    def declare(method: Method) -> Method:
        declared = WORKFLOWS[call] = Workflow(command, call, _arguments(method), writes)

        @checked
        @functools.wraps(method)
        def run(self: Any, *positional: Any, **named: Any) -> Any:
            if not writes:
                return method(self, *positional, **named)
            given = inspect.signature(method).bind(self, *positional, **named).arguments
            shown = {name: "" if given.get(name) is None else given[name] for name in declared.arguments}
            with self.store.write(command, subject.format(**shown).strip() or None, compact=compact):
                return method(self, *positional, **named)

        run.workflow = declared  # type: ignore[attr-defined]
        return cast(Method, run)

    return declare


def _arguments(method: Callable[..., Any]) -> dict[str, Argument]:
    documented = {name: rest for name, *rest in DOCUMENTED_ARGUMENT.findall(inspect.getdoc(method) or "")}
    _, *parameters = inspect.signature(method).parameters.values()
    arguments = {}
    for parameter in parameters:
        placeholder, about = documented.get(parameter.name, ("", ""))
        arguments[parameter.name] = Argument(
            name=parameter.name,
            kind=_kind(parameter.annotation),
            is_required=parameter.default is parameter.empty,
            default=parameter.default,
            about=" ".join(about.split()),
            placeholder=placeholder or None,
        )
    return arguments


def _kind(annotation: Any) -> type:
    is_union = typing.get_origin(annotation) in (types.UnionType, typing.Union)
    allowed = {typing.get_origin(kind) or kind for kind in (typing.get_args(annotation) if is_union else [annotation])}
    widest_first = {Sequence: list, Mapping: dict, str: str, float: float, int: int, bool: bool}
    return next((kind for annotated, kind in widest_first.items() if annotated in allowed), str)
