"""Where the two jobs meet: a list pulled from scores becomes, through its holdout, an experiment for uplift."""
