{# The queries that judge a ranking. The public macros are made of them, since a stored macro cannot call another.
   The uplift steps use them too, on rows that may be `clustered` by a column `unit`.
   Write `case`, never `if()`: DuckDB 1.x cannot read the way that 2.0 stores it. #}
{% import "lib/autoc.sql" as autoc %}
{% import "lib/effects.sql" as effects %}
{% from "lib/observed.sql" import observed %}

{% macro deciles(rows, bins=10, clustered=false) -%}
with {{ observed(rows, kept=["unit"] if clustered else []) }},
_wanted as (
    select case when {{ bins }} >= 1 then {{ bins }} else error('bins must be 1 or more.') end as _slots
),
_placed as (  -- A tie goes whole into the bin that holds its middle.
    select *, floor(_slots * (rank() over above - 1 + count(*) over above) / 2 / count(*) over (partition by cohort)) as slot
    from _observed, _wanted
    window above as (partition by cohort order by cutoff desc)
),
_predictions as (
    select cohort as its_cohort, slot, avg(given_cutoff) as predicted from _placed group by cohort, slot
),
_binned as (
    select *, row_number() over above as place, {{ effects.add_up("over above", "top_", ["n", "w", "wy"]) }}
    from ({{ effects.tally("_placed", "cohort, slot", clustered) }})
    window above as (partition by cohort order by slot)
),
{{ effects.shapes("_observed") }},
{{ effects.intervals("_binned", clustered) }}
select cohort as Cohort, place::integer as Bin, n1::bigint as Treated, n0::bigint as Control,
    predicted as PredictedUplift, difference as ActualUplift, low as Low, high as High,
    {{ effects.effect("top_") }} * (top_n1 + top_n0) as CumulativeGain
from _intervals join _predictions on cohort is not distinct from its_cohort and _intervals.slot = _predictions.slot
order by cohort, place
{%- endmacro %}

{# With `points`, a curve keeps at most that many, evenly spaced. #}
{% macro gains(rows, clustered=false, points=none) -%}
{% set sums = effects.sums | list + (["www"] if clustered else []) -%}
with {{ observed(rows, kept=["unit"] if clustered else []) }},
{% if points -%}
_steps as (  -- The rows between two points count as tied.
    select * replace (-ceil(count(*) over (partition by cohort order by cutoff desc) / count(*) over (partition by cohort) * {{ points }}) as cutoff)
    from _observed
),
{% endif -%}
_ties as (
    {{ effects.tally("_steps" if points else "_observed", "cohort", clustered, down=true) }}
),
_running as (
    select cohort, lowest, {{ effects.add_up("over above", "", sums) }},
        {{ effects.add_up("over (partition by cohort)", "all_", ["n", "w", "wy"]) }}
    from _ties
    window above as (partition by cohort order by cutoff desc rows unbounded preceding)
),
_points as (
    select *, n1 + n0 as reached, all_n1 + all_n0 as everyone, {{ effects.effect("all_") }} as all_effect
    from _running
),
{{ effects.shapes("_observed") }},
{{ effects.intervals("_points", clustered) }}
select cohort as Cohort, lowest as Score, reached::bigint as Customers, reached / everyone as Fraction,
    difference * reached as Gain, low * reached as Low, high * reached as High,
    {{ lib.ratio("difference * reached", "abs(all_effect) * everyone") }} as NormalizedGain,
    case when n1 = 0 then 0 else difference * n1 end as Qini
from _intervals
order by cohort, reached
{%- endmacro %}

{# The trapezoid, in rows, from the point before this one or, if that is NULL, from the origin. #}
{% macro trapezoid(height, before) -%}
coalesce(({{ height }} + {{ before }}) * people, {{ height }} * reached) / 2
{%- endmacro %}

{% macro metrics(rows, clustered=false) -%}
{% set effect = effects.effect("top_") -%}
{% set effect_before -%}
({{ lib.ratio("top_wy1 - wy1", "top_w1 - w1") }} - {{ lib.ratio("top_wy0 - wy0", "top_w0 - w0") }})
{%- endset -%}
with {{ observed(rows, kept=["unit"] if clustered else []) }},
-- Beyond a million rows, ranks within 0.01% of each other count as tied. That moves a figure by a tiny part of its
-- standard error, and leaves the running sums under 100,000 rows.
_ranked as (
    select * exclude (cutoff, given_cutoff), rank() over (partition by cohort order by cutoff desc) as place
    from _observed
),
_thinned as (
    select * exclude (place), case when (select count(*) from {{ rows }}) > 1000000
        then -floor(ln(place) * 10000)::bigint else -place end as cutoff
    from _ranked
),
{% call autoc.steps("_thinned") %},
        {{ trapezoid(effect ~ " * reached", effect_before ~ " * (reached - people)") }} as gain_area,
        {{ trapezoid(effect ~ " * top_n1",
            "case when top_n1 = n1 and reached > people then 0 else " ~ effect_before ~ " * (top_n1 - n1) end") }} as qini_area
{% endcall %},
{% if clustered -%}
_influences as (
    select cohort, unit, side, mass, response, rank_weight * {{ autoc.surprise() }} + shift as influence
    from _thinned join _influence using (cohort, cutoff) join _totals using (cohort)
),
{{ autoc.cluster_noise("_influences") }},
{% endif -%}
_summed as (
    select cohort, sum(gain_area) as gain_areas, sum(qini_area) as qini_areas,
        sum(people * rank_weight * mean_surprise) as weighted,
        sum(people * (rank_weight * mean_surprise + shift)) as influence,
        sum(rank_weight * rank_weight * surprise_squares + people * shift * (2 * rank_weight * mean_surprise + shift))
            as influence_squares,
        sum(rank_weight * rank_weight * plain_squares) as pooled_squares
    from _influence group by cohort
),
_areas as (
    select _totals.cohort, everyone, everyone1, mean1 - mean0 as all_effect,
        gain_areas / everyone as under_gain, qini_areas / everyone as under_qini, weighted / everyone as rate,
        case when is_sparse then sqrt(greatest(pooled_squares * pooling, 0)) else 0 end as least_noise,
        {% if clustered -%}
        cluster_noise as seen_noise, freedom
        {%- else -%}
        sqrt(greatest(influence_squares - influence * influence / everyone, 0)) / everyone as seen_noise
        {%- endif %}
    from _summed join _totals on _summed.cohort is not distinct from _totals.cohort
        {{ "join _noise on _noise.cohort = _totals.cohort" if clustered }}
),
_tested as (
    select *, case when seen_noise is not null then greatest(seen_noise, least_noise) end as noise,
        case when rate = 0 and noise is not null then 0 else {{ lib.ratio("rate", "noise") }} end as statistic,
        {{ effects.t95("freedom") if clustered else lib.z95 }} as critical
    from _areas
),
_normal as (
    select *, {{ effects.deviate("statistic", "freedom", "critical") if clustered else "statistic" }} as deviate from _tested
)
select cohort as Cohort, everyone::bigint as Customers, under_gain as Auuc,
    {{ lib.ratio("under_gain", "abs(all_effect) * everyone") }} as NormalizedAuuc,
    under_gain / everyone - all_effect / 2 as GainOverRandom,
    under_qini / everyone1 - all_effect / 2 as QiniCoefficient,
    rate as Autoc, rate - critical * noise as AutocLow, rate + critical * noise as AutocHigh,
    {{ lib.normal_tail("deviate") }} as PValue
from _normal
order by cohort
{%- endmacro %}
