{#- The chosen model's Autoc minus each other's. The rows are the same, so the noise that they share cancels. -#}
{% import "lib/uplift.sql" as uplift -%}
insert into _liftdb.uplift_comparisons
with _observed as (
    select model as cohort, position, uplift as cutoff, treated::integer as side, outcome as response,
        coalesce(1 / if(treated, propensity, 1 - propensity), 1) as mass
    from _uplift_held_out
),
{{ uplift.autoc_steps() }},
per_row as materialized (
    select cohort, position, rank_weight * {{ uplift.surprise() }} as share, shift
    from _observed join _influence using (cohort, cutoff) join _totals using (cohort)
),
paired as (
    select other.cohort as other_model, avg(chosen.share - other.share) as difference,
        stddev_pop(chosen.share + chosen.shift - other.share - other.shift) / sqrt(count(*)) as noise,
        coalesce(abs({{ lib.ratio("difference", "noise") }}), 0) as deviate
    from per_row as chosen join per_row as other using (position)
    where chosen.cohort = {{ learner | literal }} and other.cohort <> chosen.cohort
    group by other.cohort
)
select {{ name | literal }}, {{ arm | literal }}, {{ learner | literal }}, other_model, difference,
    difference - {{ lib.z95 }} * noise, difference + {{ lib.z95 }} * noise, 2 * {{ lib.normal_tail("deviate") }}
from paired order by other_model
