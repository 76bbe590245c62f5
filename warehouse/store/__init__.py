"""Open, lock, swap and migrate the file."""
