{# Expressions that any template can use, as lib.NAME(...). Arguments are SQL text. #}

{# A zero denominator gives NULL. #}
{% macro ratio(top, bottom) %}(({{ top }}) / nullif({{ bottom }}, 0)){% endmacro %}

{# An id or a code as text, whatever its column's type: 42.0 is '42', and '007' stays '007'. #}
{% macro text(value) -%}
(case when typeof({{ value }}) in ('DOUBLE', 'FLOAT') or typeof({{ value }}) like 'DECIMAL%'
    then nullif(regexp_replace(({{ value }})::varchar, '\.0+$', ''), 'nan')
    else nullif(({{ value }})::varchar, '') end)
{%- endmacro %}

{# 0/1, true/false or yes/no, in any type and letter case, as 1 or 0. Anything else is NULL. #}
{% macro flag(value) -%}
(case when lower({{ text(value) }}) in ('1', 'true', 't', 'yes', 'y') then 1
    when lower({{ text(value) }}) in ('0', 'false', 'f', 'no', 'n') then 0 end)
{%- endmacro %}

{# An outcome as a number: an amount as it is, and a flag as 1 or 0. NULL where it is blank or cannot be read. #}
{% macro outcome(value) %}nullif(coalesce(try_cast({{ value }} as double), {{ flag(value) }}), 'nan'::double){% endmacro %}

{# A seeded 32-bit hash of a text. Unlike hash(), it is the same in every DuckDB release. #}
{% macro digest(value, seed) %}((md5_number_lower({{ seed | literal }} || ':' || {{ value }}) >> 32)::bigint){% endmacro %}

{# The same as a draw from [0, 1). #}
{% macro uniform(value, seed) %}({{ digest(value, seed) }} / 4294967296.0::double){% endmacro %}

{# The half-width of a 95% interval, in standard errors. #}
{% set z95 = "1.959963984540054::double" %}

{# P(Z > z) for a standard normal, accurate relative to its size however far out. Pass a column: z is repeated.
   Near the centre it is the Taylor series of the integral, in the tails Laplace's continued fraction. #}
{% macro normal_tail(z) -%}
(case when abs({{ z }}) < 3 then 0.5 - exp(-{{ z }} * {{ z }} / 2) / sqrt(2 * pi()) * {{ z }} *
        {% for k in range(3, 69, 2) %}(1 + {{ z }} * {{ z }} / {{ k }} * {% endfor %}1{{ ")" * 33 }}
    else ({{ z }} < 0)::integer + sign({{ z }}) * exp(-{{ z }} * {{ z }} / 2) / sqrt(2 * pi()) /
        {% for k in range(1, 41) %}(abs({{ z }}) + {{ k }} / {% endfor %}abs({{ z }}){{ ")" * 40 }} end)
{%- endmacro %}

{# The comments of a public view: what one row is, then each column's meaning. #}
{% macro comments(view, about, columns) -%}
comment on view {{ view }} is {{ about | literal }};
{% for column, meaning in columns.items() -%}
comment on column {{ view }}.{{ column | ident }} is {{ meaning | literal }};
{% endfor %}
{%- endmacro %}
