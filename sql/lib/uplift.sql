{# What the uplift macros and steps share. Arguments are SQL text.
   A stored macro cannot call another, so they are put together here. Their steps start with an underscore, which
   keeps them from hiding a caller's table. An arm's sums end in 1 (treated) or 0 (control).
   Write `case`, never `if()`: DuckDB 1.x cannot read the way that 2.0 stores it. #}

{% set sums = {"n": "1", "w": "mass", "wy": "mass * response",
    "ww": "mass * mass", "wwy": "mass * mass * response", "wwyy": "mass * mass * response * response"} %}

{# A macro's arguments, each read once and under another name: DuckDB replaces every bare use of a parameter's. #}
{% macro observed(ranked=true, arms=true) -%}
_given as (
    select grp as cohort, outcome as given_response
        {%- if ranked %}, score::double as given_cutoff{% endif %}
        {%- if arms %}, treated as given_arm, propensity::double as chance{% endif %}
    from query_table(tbl)
),
_answered as (
    select *, case when try_cast(given_response as double) is not null then try_cast(given_response as double)
        when given_response is not null then coalesce({{ lib.flag("given_response") }},
            error('An outcome is ' || given_response::varchar || '. It must be a number, true/false or yes/no.'))
        end as response
    from _given
),
_observed as (
    select cohort, response
        {%- if ranked %},
        case when not isnan(given_cutoff) then given_cutoff else error('A score is NULL or NaN.') end as cutoff
        {%- endif %}{% if arms %},
        case try_cast(given_arm as double) when 1 then 1 when 0 then 0
            else error('treated must be 0/1 or boolean, not ' || coalesce(given_arm::varchar, 'NULL')
                || '. Pass a condition, such as arm = ''Email''.') end::tinyint as side,
        case when chance is null then 1
            when chance > 0 and chance < 1
                then 1 / case when try_cast(given_arm as double) = 1 then chance else 1 - chance end
            else error('A propensity must be above 0 and below 1, not ' || chance::varchar || '.') end::double as mass
        {%- endif %}
    from _answered
    where not isnan(response)
)
{%- endmacro %}

{# Both arms' sums over rows. #}
{% macro pool(names=sums) -%}
{% for name in names %}sum(side * {{ sums[name] }})::double as {{ name }}1,
    sum((1 - side) * {{ sums[name] }})::double as {{ name }}0{{ "," if not loop.last }}
{% endfor %}
{%- endmacro %}

{# Sums of those sums, within a group or over a window. #}
{% macro add_up(over="", prefix="", names=sums) -%}
{% for name in names %}sum({{ name }}1) {{ over }} as {{ prefix }}{{ name }}1,
    sum({{ name }}0) {{ over }} as {{ prefix }}{{ name }}0{{ "," if not loop.last }}
{% endfor %}
{%- endmacro %}

{% macro mean(arm, of="") %}{{ lib.ratio(of ~ "wy" ~ arm, of ~ "w" ~ arm) }}{% endmacro %}

{% macro effect(of="") %}({{ mean(1, of) }} - {{ mean(0, of) }}){% endmacro %}

{# The weighted squares of an arm's distances from `centre`. #}
{% macro squares(arm, centre, of="") -%}
({{ of }}wwyy{{ arm }} - 2 * {{ centre }} * {{ of }}wwy{{ arm }} + {{ centre }} * {{ centre }} * {{ of }}ww{{ arm }})
{%- endmacro %}

{# The variance of an arm's mean. With equal weights it is the sample variance over n. #}
{% macro variance(arm, of="") -%}
(case when {{ of }}n{{ arm }} > 1 then greatest({{ squares(arm, mean(arm, of), of) }}, 0)
    / ({{ of }}w{{ arm }} * {{ of }}w{{ arm }}) * {{ of }}n{{ arm }} / ({{ of }}n{{ arm }} - 1) end)
{%- endmacro %}

{# Half the width of the effect's interval. #}
{% macro margin(of="") %}({{ lib.z95 }} * sqrt({{ variance(1, of) }} + {{ variance(0, of) }})){% endmacro %}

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
   A row's influence on it is that product plus `shift`, which allows for the ranks being estimated too. #}
{% macro autoc_steps(rows="_observed") -%}
_ties as materialized (
    select cohort, cutoff, count(*)::double as people, {{ pool() }} from {{ rows }} group by cohort, cutoff
),
_totals as materialized (
    select cohort, sum(people) as everyone, sum(n1) as everyone1, {{ harmonic("sum(people)") }} as harmonic_all,
        {%- for arm in (1, 0) %}
        {{ lib.ratio("sum(wy%d)" % arm, "sum(w%d)" % arm) }} as mean{{ arm }},
        {{ lib.ratio("sum(people)", "sum(w%d)" % arm) }} as scale{{ arm }}{{ "," if arm }}
        {%- endfor %}
    from _ties group by cohort
),
_centred as (
    select _ties.cohort, cutoff, people, n1, w1, w0, wy1, wy0,
        (scale1 * (wy1 - mean1 * w1) - scale0 * (wy0 - mean0 * w0)) / people as mean_surprise,
        scale1 * scale1 * {{ squares(1, "mean1") }} + scale0 * scale0 * {{ squares(0, "mean0") }} as surprise_squares
    from _ties join _totals on _ties.cohort is not distinct from _totals.cohort
),
_running as (
    select *, sum(people) over above as reached, sum(n1) over above as top_n1,
        {{ add_up("over above", "top_", ["w", "wy"]) }}
    from _centred
    window above as (partition by cohort order by cutoff desc rows unbounded preceding)
),
_depths as (
    select _running.*, harmonic_all - {{ harmonic("reached") }} as depth,
        harmonic_all - {{ harmonic("(reached - people)") }} as depth_before
    from _running join _totals on _running.cohort is not distinct from _totals.cohort
),
_weighted as (
    select cohort, cutoff, people, mean_surprise, surprise_squares, depth, depth_before,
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

{# The columns that start a row of an uplift table, and the condition that finds such rows. #}
{% macro key(experiment, arm) %}{{ experiment | literal }} as experiment, {{ arm | literal }} as arm{% endmacro %}
{% macro has_key(experiment, arm) %}experiment = {{ experiment | literal }} and arm = {{ arm | literal }}{% endmacro %}

{# The named columns as one STRUCT, so that only they are handed to a UDF. #}
{% macro row(features) -%}
struct_pack({% for name in features %}{{ name | ident }} := {{ name | ident }}{{ ", " if not loop.last }}{% endfor %})
{%- endmacro %}

{# How many contacts a budget pays for. NULL is no limit. #}
{% macro contacts(budget, cost) %}floor({{ lib.ratio(budget, cost) }} + 1e-9){% endmacro %}
