{# How the macros read their rows. #}

{# A score without its rounding error, so that 0.3 - 0.2 ties with 0.2 - 0.1. It keeps eleven significant digits, and
   never under six decimals. What a subtraction leaves in place of 0 is tiny and has few bits, unlike a true tiny score. #}
{% macro settled(value) -%}
case when isinf({{ value }}) then {{ value }}
    when abs({{ value }}) < 1e-12 and {{ value }} * pow(2, 70) = floor({{ value }} * pow(2, 70)) then 0
    else round({{ value }}, greatest(10 - floor(log10(abs({{ value }}))), 6)::integer) end
{%- endmacro %}

{# _observed: a macro's arguments, each read once and under another name, since DuckDB replaces every bare use of a
   parameter's. A step of ours passes `rows` whose columns are named as those parameters, and `kept` names its others. #}
{% macro observed(rows="query_table(tbl)", ranked=true, arms=true, kept=[]) -%}
_given as (
    select grp as cohort, {% for column in kept %}{{ column }}, {% endfor %}outcome as given_response
        {%- if ranked %}, score::double as given_cutoff{% endif %}
        {%- if arms %}, treated as given_arm, propensity::double as chance{% endif %}
    from {{ rows }}
),
_answered as (
    select *, case when try_cast(given_response as double) is not null then try_cast(given_response as double)
        when given_response is not null then coalesce({{ lib.flag("given_response") }},
            error('An outcome is ' || given_response::varchar || '. It must be a number, true/false or yes/no.'))
        end as response
    from _given
),
_observed as (
    select cohort, {% for column in kept %}{{ column }}, {% endfor %}response
        {%- if ranked %},
        given_cutoff,
        case when not isnan(given_cutoff) then {{ settled("given_cutoff") }}
            else error('A score is NULL or NaN.') end as cutoff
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
