select experiment, source, source_table, id_column, treatment_column, outcome_column, propensity_column,
    experiments.control, customers, list(arm order by arm)
from _liftdb.experiments join _liftdb.uplift_arms using (experiment)
group by all
