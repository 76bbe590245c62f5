{#- The chosen model's Autoc minus each other's. The rows are the same, so the noise that they share cancels. -#}
{% import "lib/uplift.sql" as uplift -%}
insert into _liftdb.uplift_comparisons by name
with _observed as (
    select model as cohort, position, uplift as cutoff, treated::integer as side, outcome as response,
        coalesce(1 / if(treated, propensity, 1 - propensity), 1) as mass
    from {{ judged.rows }} where held_out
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
    where chosen.cohort = {{ judged.chosen | literal }} and other.cohort <> chosen.cohort
    group by other.cohort
)
select {{ uplift.key(judged.experiment, judged.arm) }}, {{ judged.chosen | literal }} as model, other_model, difference,
    difference - {{ lib.z95 }} * noise as low, difference + {{ lib.z95 }} * noise as high,
    2 * {{ lib.normal_tail("deviate") }} as p_value
from paired order by other_model
