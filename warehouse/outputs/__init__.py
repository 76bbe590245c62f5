"""Send a result to a file or to another database."""
