"""The `liftdb` command: a thin layer that parses arguments, calls the API method of the same name, and prints."""

from liftdb.cli.main import main

__all__ = ["main"]
