"""Choose who gets which offer, under limits on the whole."""
