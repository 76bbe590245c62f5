"""Uplift models and lift scores in one DuckDB file. Start with `liftdb.connect(path)`."""

from liftdb.api import Warehouse, connect
from liftdb.sql.errors import InputError, InternalError

__all__ = ["InputError", "InternalError", "Warehouse", "connect"]
