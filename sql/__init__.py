"""SQL templates and their renderer."""

from liftdb.sql.errors import InputError, InternalError, listing
from liftdb.sql.renderer import definition, ident, literal, render, templates, templates_digest

__all__ = [
    "InputError",
    "InternalError",
    "definition",
    "ident",
    "listing",
    "literal",
    "render",
    "templates",
    "templates_digest",
]
