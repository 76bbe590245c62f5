"""Check the API's arguments against their annotations, so that a wrong type is an InputError that says what is taken.

This is lenient where the meaning is plain: None is the default, 7.0 and "7" are 7, and a date will do for a day.
"""

import contextlib
import datetime
import functools
import inspect
import numbers
import os
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from liftdb.sql.errors import InputError

if TYPE_CHECKING:
    from liftdb.loader import Data, Frame
else:  # Spelling these out would import pandas, and the command line's help reads them.

    class Data:
        """A table's name, files or a frame."""

    class Frame:
        """A data frame, or any Arrow stream."""


__all__ = ["Data", "Frame", "checked", "is_frame", "several"]

Function = TypeVar("Function", bound=Callable[..., Any])
FRAMES = "a frame (pandas, Polars, Arrow or a DuckDB relation)"
TAKEN = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    object: "one value",
    os.PathLike: "a path",
    Data: f"a table's name, files or {FRAMES}",
    Frame: FRAMES,
}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# Arguments that take more than their annotations tell the command line.
DAYS = {"month", "period", "start", "end", "before", "as_of", "sent", "on"}
THRESHOLDS = {"min_customers", "min_conversions", "lapsed_days"}  # They may be fractions.
HINTS = {  # By the class of what was given.
    "DuckDBPyConnection": " To use a warehouse on your own connection, call liftdb.connect(path).attach(con).",
    "LazyFrame": " Call its collect() first.",
    "Series": " Call its to_frame() first.",
}


class _MisfitError(Exception):
    """A value is not of a type."""


def checked(function: Function) -> Function:
    """Have a function or a method check its arguments. It passes over those with no annotation, or a quoted one."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def run(*positional: Any, **named: Any) -> Any:
        given = signature.bind(*positional, **named)
        for name, value in given.arguments.items():
            given.arguments[name] = _argument(signature.parameters[name], value)
        return function(*given.args, **given.kwargs)

    return cast(Function, run)


def is_frame(value: object) -> bool:
    if not hasattr(type(value), "__arrow_c_stream__"):  # The usual answer needs no slow import.
        return False
    from liftdb import loader

    return loader.is_frame(value)


def several(values: Any) -> list[Any]:
    """Return a repeatable argument as a list, since one value may be given bare."""
    if not _is_many(values):
        return [values]
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)  # Arrow's items are not Python's.


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and not is_frame(value)


def _argument(parameter: inspect.Parameter, value: Any) -> Any:
    kind = float if parameter.name in THRESHOLDS else parameter.annotation
    if kind is parameter.empty or isinstance(kind, str) or parameter.kind is parameter.VAR_KEYWORD:
        return value
    if value is None and parameter.default is not parameter.empty:
        return parameter.default
    if parameter.name in DAYS and (_is_one_value(value) or type(value).__name__ == "Period"):
        return value  # `parse_day` reads its text.
    try:
        return _fitted(value, kind)
    except _MisfitError:
        if value is False and parameter.default is None:
            return None
        given = type(value).__name__
        shown = repr(value) if _is_one_value(value) else f"this {given}"
        raise InputError(f"`{parameter.name}` takes {_taken(kind)}, not {shown}.{HINTS.get(given, '')}") from None


def _choices(kind: Any) -> list[Any]:
    is_union = typing.get_origin(kind) in (types.UnionType, typing.Union)
    return [each for each in (typing.get_args(kind) if is_union else [kind]) if each is not types.NoneType]


def _fitted(value: Any, kind: Any) -> Any:
    """Return the value as one of an annotation's types. Text stays text, and a dict a dict, wherever it may."""
    choices = {typing.get_origin(choice) or choice: choice for choice in _choices(kind)}
    if isinstance(value, str) and (str in choices or Data in choices):
        return value
    if isinstance(value, Mapping) and Mapping in choices:
        return {key: _plain(each) for key, each in value.items()}  # They are checked where they are used.
    for origin, choice in choices.items():
        with contextlib.suppress(_MisfitError):
            if origin is Sequence:
                return [_item(each, typing.get_args(choice)[0]) for each in several(value)]
            return _converted(value, origin)
    raise _MisfitError


def _item(value: Any, kind: Any) -> Any:
    """In a list of names, such as ids or arms, a number stands for its text."""
    return str(value) if kind is str and isinstance(value, numbers.Number) else _fitted(value, kind)


def _converted(value: Any, kind: Any) -> Any:
    if kind is bool and _is_one_value(value):
        truth = TRUTHS.get(value.lower()) if isinstance(value, str) else bool(value)
        if truth is not None:
            return truth
    elif kind in (int, float) and _is_one_value(value):
        number = _number(value)
        if kind is float or float(number).is_integer():
            return int(number) if kind is int else number
    elif kind is Mapping and _is_many(value):
        with contextlib.suppress(TypeError, ValueError):
            return dict(value)
    elif _fits(value, kind):
        return value
    raise _MisfitError


def _plain(value: Any) -> Any:
    """numpy's numbers cannot be stored as JSON."""
    return _number(str(value)) if _is_numpy_scalar(value) and isinstance(value, numbers.Real) else value


def _number(value: Any) -> int | float:
    """A whole number stays one, since it may be an id or a code."""
    for kind in (int, float) if isinstance(value, str | numbers.Integral) else (float,):
        with contextlib.suppress(TypeError, ValueError):
            return kind(value)
    raise _MisfitError


def _fits(value: Any, kind: Any) -> bool:
    if kind is Data:
        paths = value if isinstance(value, list | tuple) and value else [value]
        return is_frame(value) or all(isinstance(path, str | os.PathLike) for path in paths)
    if kind is Frame:
        return is_frame(value)
    return _is_one_value(value) if kind is object else isinstance(value, kind)


def _is_one_value(value: object) -> bool:
    return isinstance(value, str | numbers.Number | datetime.date) or _is_numpy_scalar(value)


def _is_numpy_scalar(value: object) -> bool:
    return type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0


def _taken(kind: Any) -> str:
    words: list[str] = []
    for choice in _choices(kind):
        origin, inner = typing.get_origin(choice) or choice, typing.get_args(choice)
        if origin is Sequence:
            words += [*(TAKEN[each] for each in _choices(inner[0])), "a list of those"]
        else:
            words.append("a dict" if origin is Mapping else TAKEN[origin])
    return ", or ".join(dict.fromkeys(words))
