"""Open, lock, swap and migrate the file, and the terms that both jobs share."""
