{#- Record an arm. `unseen` holds a prediction for every sampled row, by a model that never saw it. -#}
{% import "lib/uplift.sql" as uplift -%}
{% set key, campaign = uplift.key(experiment.name, arm), sample.campaign -%}
insert into _liftdb.uplift_arms by name
select {{ key }}, {{ experiment.model_name(arm) | literal }} as stored_model, *, {{ doubt | literal }} as doubt,
    greatest((select avg(abs(uplift)) from {{ unseen }}) / 4, (high - low) / 2) as uplift_cutoff,
    control_mean as baseline_cutoff, {{ (arm not in experiment.unplanned) | literal }} as in_plans
from {{ effect }}, {{ targeting }};

insert into _liftdb.uplift_features by name
select {{ key }}, unnest({{ reasons.keys() | list | literal }}::varchar[]) as feature,
    unnest({{ reasons.values() | list | literal }}::varchar[]) as left_out,
    unnest([{% for name in reasons %}{{ (labels[name].words if name in labels else none) | literal }}, {% endfor %}]
        ::varchar[]) as label;

insert into _liftdb.uplift_rows by name
select {{ key }}, unseen.position, __id as customer_id, __held_out as held_out,
    nullif(__arm, {{ campaign.control | literal }}) as received, __outcome as outcome, unseen.chance,
    case when __propensity is not null then unseen.propensity end as propensity, unseen.uplift, unseen.scoring_uplift,
    {{ "__unit" if campaign.assignment.cluster else "null" }} as unit
    {%- if campaign.assignment.observational %}, unseen.treated as expected_with, unseen.control as expected_without{% endif %}
from {{ sample.rows }} join {{ unseen }} as unseen on unseen.position = __position
order by __position;
