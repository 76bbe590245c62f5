"""Print a result as a table."""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

EXIT_CODES = {"stopped": 5, "broken": 3, "stale": 4}  # The worst first.
UNPRINTABLE = dict.fromkeys(code for code in range(32) if chr(code) not in "\n\t")  # They would steer the terminal.


def say(answer: str) -> None:
    """Print an answer, in bold on a terminal."""
    import typer

    typer.secho(answer.translate(UNPRINTABLE), bold=True, file=sys.stdout)


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Return the rows, with None for each blank."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def show(frame: pd.DataFrame, title: str | None = None, formats: Mapping[str, str] | None = None) -> None:
    """`formats` gives some columns of numbers a format of their own, such as ".2f"."""
    import pandas as pd

    def plain(name: str, value: object) -> object:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return None
        if formats and name in formats:
            return format(value, formats[name])
        return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else value

    if title:
        print(f"\n{title}")
    rows = [list(map(plain, frame.columns, row)) for row in frame.itertuples(index=False)]
    print_table(list(map(str, frame.columns)), rows, list(map(pd.api.types.is_numeric_dtype, frame.dtypes)))


def print_table(names: Sequence[str], rows: Iterable[Sequence[object]], is_number: Sequence[bool]) -> None:
    """Print every row and column whole: a cut id or number would mislead. Rich's tables take a second for 500 rows."""
    from rich.cells import cell_len

    cells = [
        [_spelled(value).translate(UNPRINTABLE).expandtabs().split("\n") for value in row] for row in [names, *rows]
    ]
    widths = [max(cell_len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        for texts in itertools.zip_longest(*row, fillvalue=""):
            gaps = [" " * (width - cell_len(text)) for text, width in zip(texts, widths, strict=True)]
            parts = zip(texts, gaps, is_number, strict=True)
            lines.append("  ".join(gap + text if goes_right else text + gap for text, gap, goes_right in parts))
        if row is cells[0]:
            lines.append(("─" if sys.stdout.encoding.lower().startswith("utf") else "-") * cell_len(lines[-1]))
    print(*lines, sep="\n")


def _spelled(value: object) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if math.isnan(value):
        return ""
    return f"{value:.2f}" if 1000 <= abs(value) < 1e15 else f"{value:.6g}"


def exit_on_alerts(alerts: dict[str, str]) -> None:
    """End with the code of the worst alert from a health check, so that a scheduler can tell it from a failure."""
    for message in alerts.values():
        print(f"Alert: {message}", file=sys.stderr)
    if alerts:
        sys.exit(next(code for kind, code in EXIT_CODES.items() if kind in alerts))
