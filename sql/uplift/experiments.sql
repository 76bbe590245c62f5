{# The stored experiments. #}
{% import "lib/uplift.sql" as uplift %}

{# One row per experiment, with the fields of uplift/experiment.py. #}
{% macro stored() %}
with of_arms as (
    select experiment, list(arm order by arm) as arms, coalesce(list(arm order by arm) filter (not in_plans), []) as unplanned,
        min(targeting_p_value) filter (in_plans) * count(*) filter (in_plans) as targeting_p_value
    from _liftdb.uplift_arms group by experiment
)
select experiment as name, source_table as "table", id_column as id, outcome_column as outcome,
    coalesce(excluded, []) as excluded,
    {'treatment': treatment_column, 'control': control, 'propensity': propensity_column,
        'planned_share': planned_share, 'strata': strata_column, 'cluster': cluster_column,
        'observational': experiments.caveat is not null} as assignment,
    arms, unplanned, targeting_p_value,
    (select {'value': value, 'column': value_column, 'costs': map(list(arm), list(cost)), 'budget': budget}
        from _liftdb.uplift_terms as terms where terms.experiment = experiments.experiment
        group by value, value_column, budget) as terms,
    doubt, experiments.caveat, coalesce(amount_columns, []) as amounts
from _liftdb.experiments join of_arms using (experiment) join {{ uplift.doubts }} using (experiment)
{% endmacro %}

{% macro save(name, campaign, excluded, amounts) %}
{% set assignment = campaign.assignment -%}
insert into _liftdb.experiments by name
select {{ name | literal }} as experiment,
    {{ campaign.source.name | literal }} as source,
    {{ campaign.source.table | literal }} as source_table,
    {{ campaign.id | literal }} as id_column,
    {{ assignment.treatment | literal }} as treatment_column,
    {{ assignment.control | literal }} as control,
    {{ assignment.propensity | literal }} as propensity_column,
    {{ assignment.planned_share | literal }} as planned_share,
    {{ assignment.strata | literal }} as strata_column,
    {{ assignment.cluster | literal }} as cluster_column,
    {{ excluded | literal }}::varchar[] as excluded,
    {{ amounts | literal }}::varchar[] as amount_columns,
    {{ campaign.outcome.is_amount | literal }} as is_amount,
    {{ campaign.outcome.name | literal }} as outcome_column,
    {{ campaign.size | literal }} as customers
{% endmacro %}

{# The results are for this `share` of the customers. #}
{% macro save_caveat(name, caveat, share) %}
update _liftdb.experiments set caveat = {{ caveat | literal }}, customers = round(customers * {{ share | literal }})
where experiment = {{ name | literal }}
{% endmacro %}

{% macro drop(name) %}
delete from _liftdb.experiments where experiment = {{ name | literal }};
{% for table in ["arms", "features", "balance", "rows", "metrics", "deciles", "gains", "comparisons", "histogram",
    "leaves", "scores", "policies", "contacts", "checks", "amounts", "outcomes", "pairs", "plans", "terms"] -%}
delete from _liftdb.uplift_{{ table }} where experiment = {{ name | literal }};
{% endfor %}
{% endmacro %}
