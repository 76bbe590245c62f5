{#- Record an arm. _uplift_unseen holds a prediction for every sampled row, by a model that never saw it. -#}
{% set key = (name | literal) ~ ", " ~ (arm | literal) -%}
create or replace temp view _uplift_pair as
select * from _uplift_source where __arm in ({{ arm | literal }}, {{ control | literal }});

insert into _liftdb.uplift_arms
select {{ key }}, {{ stored_model | literal }}, Treated, Control, TreatedMean, ControlMean, Effect, Low, High, Z, PValue,
    greatest((select avg(abs(uplift)) from _uplift_unseen) / 4, (High - Low) / 2), ControlMean
from experiment_effect('_uplift_pair', __arm = {{ arm | literal }}, __outcome, propensity := __propensity);

insert into _liftdb.uplift_features
select {{ key }}, unnest({{ features.keys() | list | literal }}::varchar[]),
    unnest({{ features.values() | list | literal }}::varchar[]);

insert into _liftdb.uplift_rows
select {{ key }}, position, __id, __held_out, nullif(__arm, {{ control | literal }}), __outcome, chance,
    if(__propensity is null, null, propensity), uplift
from (select __position as position, __id, __held_out, __arm, __outcome, __propensity from _uplift_sample)
join _uplift_unseen using (position)
order by position;
