{#- The effect in each leaf, among held-out rows that meet its condition. -#}
create or replace temp view _uplift_leaves as
with predicted as (
    select position as __position, uplift as __uplift, propensity as __chance
    from _uplift_held_out where model = {{ learner | literal }}
)
select case {% for condition in conditions %}when {{ condition }} then {{ condition | literal }} {% endfor %}end as __leaf,
    __arm, __outcome, __uplift, __chance
from _uplift_sample join predicted using (__position);

insert into _liftdb.uplift_leaves
select {{ name | literal }}, {{ arm | literal }}, row_number() over (order by predicted desc, Cohort) as leaf, Cohort,
    Treated, Control, predicted, Effect, Low, High
from experiment_effect('_uplift_leaves', __arm = {{ arm | literal }}, __outcome, grp := __leaf, propensity := __chance)
join (select __leaf as Cohort, avg(__uplift) as predicted from _uplift_leaves group by __leaf) using (Cohort)
order by leaf;
