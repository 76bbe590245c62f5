-- Experiments record how their arms were assigned, and any doubt of it.
{% for table, columns in {
    "experiments": ["is_amount boolean", "ids_are_row_numbers boolean default false", "strata_column varchar",
        "cluster_column varchar", "planned_share double", "excluded varchar[]"],
    "uplift_arms": ["doubt varchar", "capped_rows bigint", "cap double", "capped_effect double", "capped_low double",
        "capped_high double"],
    "uplift_rows": ["unit integer"],
    "uplift_checks": ["doubt varchar"],
}.items() -%}
{% for column in columns -%}
alter table _liftdb.{{ table }} add column {{ column }};
{% endfor -%}
{% endfor %}
update _liftdb.experiments
set is_amount = experiment in (select experiment from _liftdb.uplift_rows where outcome not in (0, 1));

update _liftdb.uplift_arms as arms
set doubt = 'The arms do not look randomized: they differ in ' || uneven.features || '. See CovariateBalance.'
from (
    select experiment, arm, array_to_string(list_sort(list(distinct '''' || feature || '''')), ', ') as features
    from _liftdb.uplift_balance where imbalanced group by experiment, arm
) as uneven
where uneven.experiment = arms.experiment and uneven.arm = arms.arm;
