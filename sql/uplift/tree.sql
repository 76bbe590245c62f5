{# The uplift tree. #}
{% import "lib/effects.sql" as effects %}
{% from "lib/observed.sql" import observed %}
{% import "lib/uplift.sql" as uplift %}

{# A leaf's rules as a condition that a user can paste after `where`. #}
{% macro condition(rules, incomplete) -%}
{% for rule in rules -%}
{% set column = rule.feature | ident -%}
{% set test -%}
{{ column }} {{ rule.operator }} {% if rule.value is number %}{{ "%.9g" % rule.value }}
    {%- else %}({{ rule.value | map("literal") | join(", ") }}){% endif %}
{%- endset -%}
{{ "(%s or %s is null)" % (test, column) if rule.takes_missing and rule.feature in incomplete else test -}}
{{ " and " if not loop.last -}}
{% else %}true{% endfor %}
{%- endmacro %}

{# The effect in each leaf, among held-out rows that meet its condition. `conditions` give each in words. #}
{% macro save(judged, sample, conditions) %}
insert into _liftdb.uplift_leaves by name
with placed as (
    select __position as position,
        case {% for condition in conditions %}when {{ condition }} then {{ condition | literal }} {% endfor %}end as __leaf
    from {{ sample.rows }}
),
leaves as (
    select * replace (__leaf as grp) from {{ judged.split(true) }} join placed using (position)
    where grp = {{ judged.chosen | literal }}
),
predictions as (
    select grp as cohort, avg(score) as predicted from leaves group by grp
),
{{ observed("leaves", ranked=false, kept=["unit"]) }},
measured as (
    with {{ effects.by_cohort("_observed", judged.is_clustered) }}
)
select {{ uplift.key(judged.experiment, judged.arm) }}, row_number() over (order by predicted desc, cohort) as leaf,
    cohort as condition, Treated, Control, predicted, Effect as actual, Low, High,
    {{ conditions.values() | list | literal }}[list_position({{ conditions | list | literal }}, cohort)] as description
from measured join predictions using (cohort)
order by leaf;
{% endmacro %}
