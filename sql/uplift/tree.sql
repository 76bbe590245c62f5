{#- The effect in each leaf, among held-out rows that meet its condition. -#}
{% import "lib/uplift.sql" as uplift -%}
insert into _liftdb.uplift_leaves by name
with placed as (
    select __position as position,
        case {% for condition in conditions %}when {{ condition }} then {{ condition | literal }} {% endfor %}end as __leaf
    from {{ sample.rows }}
),
judged as (
    from {{ judged.rows }} join placed using (position) where held_out and model = {{ judged.chosen | literal }}
),
predictions as (
    select __leaf as Cohort, avg(uplift) as predicted from judged group by __leaf
)
select {{ uplift.key(judged.experiment, judged.arm) }}, row_number() over (order by predicted desc, Cohort) as leaf,
    Cohort as condition, Treated, Control, predicted, Effect as actual, Low, High
from experiment_effect('judged', treated, outcome, grp := __leaf, propensity := propensity) join predictions using (Cohort)
order by leaf;
