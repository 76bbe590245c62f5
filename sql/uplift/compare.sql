{#- The chosen model's Autoc minus each other's. The rows are the same, so the noise that they share cancels. -#}
{% import "lib/autoc.sql" as autoc -%}
{% import "lib/effects.sql" as effects -%}
{% from "lib/observed.sql" import observed -%}
{% import "lib/uplift.sql" as uplift -%}
insert into _liftdb.uplift_comparisons by name
with {{ observed(judged.split(true), kept=["position", "unit"]) }},
{{ autoc.steps() }},
per_row as materialized (
    select *, rank_weight * {{ autoc.surprise() }} as share,
        mass * (response - case when side = 1 then mean1 else mean0 end) as distance
    from _observed join _influence using (cohort, cutoff) join _totals using (cohort)
),
paired as (
    select other.cohort, chosen.unit, chosen.side, chosen.mass, chosen.response,
        chosen.share - other.share as gap, gap + chosen.shift - other.shift as influence,
        case when chosen.is_sparse then pow((chosen.rank_weight - other.rank_weight) * chosen.distance, 2) * chosen.pooling
            else 0 end as least_variance
    from per_row as chosen join per_row as other using (position)
    where chosen.cohort = {{ judged.chosen | literal }} and other.cohort <> chosen.cohort
),
{% if judged.is_clustered -%}
{{ autoc.cluster_noise("paired") }},
{% endif -%}
summed as (
    select cohort, avg(gap) as difference, sqrt(sum(least_variance)) as least_noise,
        {% if judged.is_clustered -%}
        any_value(cluster_noise) as seen_noise, any_value(freedom) as freedom from paired join _noise using (cohort)
        {%- else -%}
        stddev_pop(influence) / sqrt(count(*)) as seen_noise, null::double as freedom from paired
        {%- endif %}
    group by cohort
),
tested as (
    select *, case when seen_noise is not null then greatest(seen_noise, least_noise) end as noise,
        case when noise = 0 then 0 else difference / noise end as statistic, {{ effects.t95("freedom") }} as critical
    from summed
),
normal as (
    select *, abs({{ effects.deviate("statistic", "freedom", "critical") }}) as deviate from tested
)
select {{ uplift.key(judged.experiment, judged.arm) }}, {{ judged.chosen | literal }} as model, cohort as other_model,
    difference, difference - critical * noise as low, difference + critical * noise as high,
    2 * {{ lib.normal_tail("deviate") }} as p_value
from normal order by other_model
