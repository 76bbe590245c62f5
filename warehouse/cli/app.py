"""What every command shares. Command modules import nothing heavy at the top, so that `--help` is instant."""

import inspect
import logging
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from liftdb.api import WAIT_SECONDS, connect
from liftdb.sql import InputError
from liftdb.workflow import Argument

log = logging.getLogger(__name__)
FLAGS = {
    "source": ["--from"],
    "output": ["--output", "-o"],
    "path": ["--output", "-o"],
}  # Others are named as in Python.

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("liftdb", version("liftdb"))
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Whom to contact, and the monthly proof of it: uplift models and lift scores in one DuckDB file."""


def group(name: str, about: str) -> typer.Typer:
    """Add a group of commands, such as `liftdb uplift`."""
    commands = typer.Typer(no_args_is_help=True, help=about)
    app.add_typer(commands, name=name)
    return commands


class _NamesRepeats(TyperCommand):
    """A command that says so when an option with one value is given again, since only the last counts."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter[Any](given).items():
            if times > 1 and not option.multiple and not option.is_flag:
                log.warning("%s takes one value and was given %d. Only the last counts.", option.opts[0], times)
        return super().parse_args(ctx, args)


def _parameter(name: str, annotation: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


Command = Callable[..., None]
DB = _parameter("db", Annotated[Path, typer.Argument(metavar="DB", help="The warehouse file.")])
SHARED_OPTIONS = [
    _parameter(
        "threads", Annotated[int | None, typer.Option(min=1, metavar="N", help="Use at most this many threads.")], None
    ),
    _parameter(
        "memory_limit",
        Annotated[
            str | None,
            typer.Option(
                metavar="SIZE", help="The most memory for DuckDB to use, such as 2GB. Larger work goes to disk."
            ),
        ],
        None,
    ),
    _parameter(
        "wait",
        Annotated[float, typer.Option(min=0, metavar="N", help="Seconds to wait for another writer.")],
        WAIT_SECONDS,
    ),
]


def command(commands: typer.Typer, method: Any = None, *positional: str) -> Callable[[Command], Command]:
    """Add a command. Its function gets the Warehouse, and then the values for a workflow's `method` by name.

    The method's arguments become options, except those named as `positional`. A parameter that the function
    declares for itself, in Typer's way, takes the place of the method's of that name.
    """

    def add(function: Command) -> Command:
        arguments = method.workflow.arguments if method else {}
        parameters = {name: _declared(argument, name in positional) for name, argument in arguments.items()}
        for own in list(inspect.signature(function).parameters.values())[1:]:
            if own.kind is not own.VAR_KEYWORD:
                parameters[own.name] = own.replace(kind=own.KEYWORD_ONLY)

        def run(db: Path, threads: int | None, memory_limit: str | None, wait: float, **given: Any) -> None:
            values = {name: _value(arguments.get(name), value) for name, value in given.items()}
            function(connect(db, threads=threads, memory_limit=memory_limit, wait=wait), **values)

        everything = [DB, *parameters.values(), *SHARED_OPTIONS]
        run.__signature__ = inspect.Signature(everything)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in everything}
        commands.command(function.__name__.replace("_", "-"), help=function.__doc__, cls=_NamesRepeats)(run)
        return function

    return add


def _declared(argument: Argument, is_positional: bool) -> inspect.Parameter:
    """Return a workflow's argument as Typer takes it."""
    shown: dict[str, Any] = {"metavar": argument.placeholder, "help": argument.about}
    flags = FLAGS.get(argument.name, ["--" + argument.name.replace("_", "-")])
    typed = typer.Argument(**shown) if is_positional else typer.Option(*flags, **shown)
    is_repeatable = argument.kind in (list, dict)
    kind: Any = list[str] if is_repeatable else argument.kind
    if argument.is_required:
        return _parameter(argument.name, Annotated[kind, typed])
    default = (list(argument.default or ()) or None) if is_repeatable else argument.default
    return _parameter(argument.name, Annotated[kind | None, typed], default)


def _value(argument: Argument | None, typed: Any) -> Any:
    """Return what was typed as the workflow takes it."""
    if argument is None:
        return typed
    if typed is None:
        return argument.default
    if argument.kind is not dict:
        return typed
    if malformed := [pair for pair in typed if "=" not in pair]:
        raise InputError(f"--{argument.name} is written like {argument.placeholder}, not {malformed[0]!r}.")
    return dict(pair.split("=", 1) for pair in typed)
