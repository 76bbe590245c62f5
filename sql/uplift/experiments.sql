-- One row per experiment, with the fields of uplift/experiment.py.
{% import "lib/uplift.sql" as uplift -%}
select experiment as name, source_table as "table", id_column as id, outcome_column as outcome,
    coalesce(excluded, []) as excluded,
    {'treatment': treatment_column, 'control': control, 'propensity': propensity_column,
        'planned_share': planned_share, 'strata': strata_column, 'cluster': cluster_column} as assignment,
    (select list(arm order by arm) from _liftdb.uplift_arms as arms where arms.experiment = experiments.experiment) as arms,
    (select {'value': value, 'cost': cost, 'budget': budget} from _liftdb.uplift_policies as policies
        where policies.experiment = experiments.experiment and chosen) as terms,
    doubt
from _liftdb.experiments join {{ uplift.doubts }} using (experiment)
