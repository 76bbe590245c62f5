"""Uplift models and lift scores in one DuckDB file. Start with `liftdb.connect(path)`."""

from liftdb.api import Warehouse, connect
from liftdb.sql.errors import InputError

__all__ = ["InputError", "Warehouse", "connect"]
