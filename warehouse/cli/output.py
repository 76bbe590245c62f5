"""Print a result as a table."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

EXIT_CODES = {"stopped": 5, "broken": 3, "stale": 4}  # The worst first.
UNLIMITED_WIDTH = 100_000


def show(frame: pd.DataFrame, title: str | None = None) -> None:
    """Print every row and column whole: a cut id or number would mislead."""
    import pandas as pd
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return Text("")
        if isinstance(value, float):
            return Text(f"{value:.2f}" if 1000 <= abs(value) < 1e15 else f"{value:.6g}")
        return Text(str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, kind in frame.dtypes.items():
        table.add_column(Text(str(name)), justify="right" if pd.api.types.is_numeric_dtype(kind) else "left")
    for row in frame.itertuples(index=False):
        table.add_row(*map(cell, row))
    console = Console(width=UNLIMITED_WIDTH)
    with console.capture() as captured:  # Printed by Python, which spells out a letter that the console lacks.
        console.print(table)
    print(f"\n{title}\n" if title else "", captured.get(), sep="", end="")


def exit_on_alerts(alerts: dict[str, str]) -> None:
    """End with the code of the worst alert from a health check, so that a scheduler can tell it from a failure."""
    for message in alerts.values():
        print(f"Alert: {message}", file=sys.stderr)
    if alerts:
        sys.exit(next(code for kind, code in EXIT_CODES.items() if kind in alerts))
