select count(label), min(given) filter (label is null) from _scratch.labelled
