{# The steps behind Autoc (Yadlowsky et al.). They read the rows that lib/observed.sql makes. #}
{% import "lib/effects.sql" as effects %}

{# 1 + 1/2 + ... + 1/k, to eleven digits. #}
{% macro harmonic(k) -%}
{% set partial = namespace(sum=0) -%}
(case when {{ k }} >= 32 then ln({{ k }}) + 0.5772156649015329e0
        + (0.5e0 - (1 / 12 - 1 / (120 * {{ k }} * {{ k }})) / {{ k }}) / {{ k }}
    else [0e0{% for i in range(1, 32) %}{% set partial.sum = partial.sum + 1 / i %}, {{ partial.sum }}e0{% endfor -%}
        ][{{ k }}::integer + 1] end)
{%- endmacro %}

{# A row's doubly robust score, less the overall effect, from the columns of _totals. #}
{% macro surprise() -%}
(mass * case when side = 1 then scale1 * (response - mean1) else scale0 * (mean0 - response) end)
{%- endmacro %}

{# From `rows` to _influence, one row per cohort and score. Autoc is the mean of rank_weight * surprise.
   A row's influence on it is that product plus `shift`, which allows for the ranks being estimated too.
   A sparse arm may show no spread, so `pooling` turns both arms' squares into the variance were they alike. #}
{% macro steps(rows="_observed") -%}
_ties as materialized (
    select cohort, cutoff, count(*)::double as people, {{ effects.pool() }} from {{ rows }} group by cohort, cutoff
),
_totals as materialized (
    select cohort, sum(people) as everyone, sum(n1) as everyone1, {{ harmonic("sum(people)") }} as harmonic_all,
        {%- for arm in (1, 0) %}
        {{ lib.ratio("sum(wy%d)" % arm, "sum(w%d)" % arm) }} as mean{{ arm }},
        {{ lib.ratio("sum(people)", "sum(w%d)" % arm) }} as scale{{ arm }},
        {{ lib.ratio("pow(sum(w%d), 2)" % arm, "sum(ww%d)" % arm) }} as size{{ arm }},
        {%- endfor %}
        {{ effects.is_sparse("least(size1, size0)", "sum(wwy1 + wwy0) / sum(ww1 + ww0)", "sum(wwyy1 + wwyy0) / sum(ww1 + ww0)") }} as is_sparse,
        (1 / size1 + 1 / size0) / sum(ww1 + ww0) as pooling
    from _ties group by cohort
),
_centred as (
    select _ties.cohort, cutoff, people, n1, w1, w0, wy1, wy0,
        (scale1 * (wy1 - mean1 * w1) - scale0 * (wy0 - mean0 * w0)) / people as mean_surprise,
        {{ effects.squares(1, "mean1") }} as squares1, {{ effects.squares(0, "mean0") }} as squares0,
        scale1 * scale1 * squares1 + scale0 * scale0 * squares0 as surprise_squares, squares1 + squares0 as plain_squares
    from _ties join _totals on _ties.cohort is not distinct from _totals.cohort
),
_running as (
    select *, sum(people) over above as reached, sum(n1) over above as top_n1,
        {{ effects.add_up("over above", "top_", ["w", "wy"]) }}
    from _centred
    window above as (partition by cohort order by cutoff desc rows unbounded preceding)
),
_depths as (
    select _running.*, harmonic_all - {{ harmonic("reached") }} as depth,
        harmonic_all - {{ harmonic("(reached - people)") }} as depth_before
    from _running join _totals on _running.cohort is not distinct from _totals.cohort
),
_weighted as (
    select cohort, cutoff, people, mean_surprise, surprise_squares, plain_squares, depth, depth_before,
        (reached * depth - (reached - people) * depth_before) / people as rank_weight
        {{- caller() if caller is defined }}
    from _depths
),
_influence as (
    select *, mean_surprise * (depth - 1 - rank_weight) + sum(mean_surprise * (depth_before - depth))
        over (partition by cohort order by cutoff desc rows unbounded preceding) as shift
    from _weighted
)
{%- endmacro %}

{# _noise: the standard error of each cohort's mean `influence`, which `rows` hold, when whole clusters were assigned. #}
{% macro cluster_noise(rows) -%}
_units as (
    select cohort, sum(influence) as total, count(*) as people,
        sum(sum(influence)) over (partition by cohort) / sum(count(*)) over (partition by cohort) as centre
    from {{ rows }} group by cohort, unit
),
_noise as (
    select cohort, freedom, sqrt(inflation * sum(pow(total - people * centre, 2))) / sum(people) as cluster_noise
    from _units join ({{ effects.cluster_allowance(rows) }}) using (cohort)
    group by cohort, freedom, inflation
)
{%- endmacro %}
