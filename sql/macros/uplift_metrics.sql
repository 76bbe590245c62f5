{% import "lib/uplift.sql" as uplift %}
{# The trapezoid, in rows, from the point before this one or, if that is NULL, from the origin. #}
{% macro trapezoid(height, before) -%}
coalesce(({{ height }} + {{ before }}) * people, {{ height }} * reached) / 2
{%- endmacro %}
{% set effect = uplift.effect("top_") %}
{% set effect_before -%}
({{ lib.ratio("top_wy1 - wy1", "top_w1 - w1") }} - {{ lib.ratio("top_wy0 - wy0", "top_w0 - w0") }})
{%- endset %}

create or replace macro uplift_metrics(tbl, score, treated, outcome, grp := 'all', propensity := null) as table
with {{ uplift.observed() }},
-- Beyond a million rows, ranks within 0.01% of each other count as tied. That moves a figure by a tiny part of its
-- standard error, and leaves the running sums under 100,000 rows.
_ranked as (
    select cohort, side, response, mass, rank() over (partition by cohort order by cutoff desc) as place
    from _observed
),
_thinned as (
    select cohort, side, response, mass, case when (select count(*) from query_table(tbl)) > 1000000
        then -floor(ln(place) * 10000)::bigint else -place end as cutoff
    from _ranked
),
{% call uplift.autoc_steps("_thinned") %},
        {{ trapezoid(effect ~ " * reached", effect_before ~ " * (reached - people)") }} as gain_area,
        {{ trapezoid(effect ~ " * top_n1",
            "case when top_n1 = n1 and reached > people then 0 else " ~ effect_before ~ " * (top_n1 - n1) end") }} as qini_area
{% endcall %},
_summed as (
    select cohort, sum(gain_area) as gain_areas, sum(qini_area) as qini_areas,
        sum(people * rank_weight * mean_surprise) as weighted,
        sum(people * (rank_weight * mean_surprise + shift)) as influence,
        sum(rank_weight * rank_weight * surprise_squares + people * shift * (2 * rank_weight * mean_surprise + shift))
            as influence_squares
    from _influence group by cohort
),
_areas as (
    select _totals.cohort, everyone, everyone1, mean1 - mean0 as all_effect,
        gain_areas / everyone as under_gain, qini_areas / everyone as under_qini, weighted / everyone as rate,
        sqrt(greatest(influence_squares - influence * influence / everyone, 0)) / everyone as noise
    from _summed join _totals on _summed.cohort is not distinct from _totals.cohort
),
_tested as (
    select *, case when rate = 0 then 0 else {{ lib.ratio("rate", "noise") }} end as deviate from _areas
)
select cohort as Cohort, everyone::bigint as Customers, under_gain as Auuc,
    {{ lib.ratio("under_gain", "abs(all_effect) * everyone") }} as NormalizedAuuc,
    under_gain / everyone - all_effect / 2 as GainOverRandom,
    under_qini / everyone1 - all_effect / 2 as QiniCoefficient,
    rate as Autoc, rate - {{ lib.z95 }} * noise as AutocLow, rate + {{ lib.z95 }} * noise as AutocHigh,
    {{ lib.normal_tail("deviate") }} as PValue
from _tested
order by cohort;

comment on macro table uplift_metrics is
    'One row per cohort: the areas under the gain and Qini curves, and a test of whether the ranking beats random.';
