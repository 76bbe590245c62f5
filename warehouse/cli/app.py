"""What every command shares. Command modules import nothing heavy at the top, so that `--help` is instant."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from liftdb import connect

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


def command(commands: typer.Typer, name: str | None = None) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add a command whose first parameter is the Warehouse. It gains the DB argument and the shared options."""

    def add(function: Callable[..., None]) -> Callable[..., None]:
        def run(
            db: Annotated[Path, typer.Argument(metavar="DB", help="The warehouse file.")],
            *,
            threads: Annotated[int | None, typer.Option(min=1, help="Use at most this many threads.")] = None,
            memory_limit: Annotated[str | None, typer.Option(help="Spill to disk beyond this, such as 2GB.")] = None,
            wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for another writer.")] = 60,
            **own: Any,
        ) -> None:
            function(connect(db, threads=threads, memory_limit=memory_limit, wait=wait), **own)

        db, *shared, _ = inspect.signature(run).parameters.values()
        _, *own = inspect.signature(function).parameters.values()
        run.__signature__ = inspect.Signature([db, *own, *shared])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (db, *own, *shared)}
        commands.command(name or function.__name__.replace("_", "-"), help=function.__doc__)(run)
        return function

    return add
