{# What the uplift steps share. #}
{% import "lib/control.sql" as control %}
{% import "lib/suppression.sql" as suppression %}

{# The columns that start a row of an uplift table, and the condition that finds such rows. #}
{% macro key(experiment, arm) %}{{ experiment | literal }} as experiment, {{ arm | literal }} as arm{% endmacro %}
{% macro has_key(experiment, arm) %}experiment = {{ experiment | literal }} and arm = {{ arm | literal }}{% endmacro %}

{# The named columns as one STRUCT, so that only they are handed to a UDF. #}
{% macro row(features) -%}
struct_pack({% for name in features %}{{ name | ident }} := {{ name | ident }}{{ ", " if not loop.last }}{% endfor %})
{%- endmacro %}

{# Columns as one list of numbers. A column that is none is NULL. #}
{% macro numbers(columns) -%}
[{% for column in columns %}try_cast({{ column | ident if column else "null" }} as double){{ ", " if not loop.last }}{% endfor %}]::double[]
{%- endmacro %}

{# A scored customer's id. Without a column, it is their row's number. #}
{% macro customer_id(id) %}{{ lib.text(id | ident) if id else "(row_number() over ())::varchar" }}{% endmacro %}

{# Which of a campaign's rows are in an arm or in control. #}
{% macro in_pair(campaign, arm) %}__arm in ({{ arm | literal }}, {{ campaign.control | literal }}){% endmacro %}

{# A query of what each experiment assumes, which is NULL if it was randomized. #}
{% set caveats = "(select experiment, caveat from _liftdb.experiments)" %}

{# The same with its doubt. Its policy chooses among the arms, so the doubt of any that it may send is the policy's. #}
{% set doubts = "(from (select experiment, arg_min(doubt, arm) as doubt from _liftdb.uplift_arms where in_plans group by experiment)
    join %s using (experiment))" % caveats %}

{# The weight of a row of an arm or of control: 1 over its chance of that, or 1 if the chances were the same for all. #}
{% macro mass(campaign, arm) -%}
coalesce(1 / case when __arm = {{ arm | literal }} then __propensity * __shares[{{ campaign.number(arm) + 1 }}] else 1 - __propensity end, 1)
{%- endmacro %}

{# Whether a scored row's customer is neither suppressed nor in the control group. A row's number is in no group. #}
{% macro may_be_contacted(session) -%}
(not {{ suppression.shown("customer_id", session) }}
    and not ({{ control.shown_by_draw("customer_id", session) }}
        and experiment in (select experiment from _liftdb.experiments where has_scored_ids)))
{%- endmacro %}
