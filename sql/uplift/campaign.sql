{# Reading a campaign's rows. #}

{# A campaign's rows. Our columns start with two underscores, and the user's keep their names.
   A campaign that is judged month by month, by its `date`, has strata within each month. #}
{% macro given(rows, id, assignment, outcome, stratum, date) %}
select {{ lib.text(id | ident) if id else "null::varchar" }} as __id,
    {{ lib.text(assignment.treatment | ident) }} as __arm,
    {{ lib.outcome(outcome.sql) }} as __outcome,
    try_cast({{ assignment.propensity | ident if assignment.propensity else "null" }} as double) as __propensity,
    {{ lib.text(assignment.cluster | ident) if assignment.cluster else "null::varchar" }} as __cluster,
    concat_ws(' in ', {{ lib.text(stratum) }},
        {{ "strftime(%s::timestamp, '%%Y-%%m')" % (date | ident) if date else "null" }}) as __stratum,
    __arm is not null and __outcome is not null as __is_complete,
    *
from {{ rows }}
{% endmacro %}

{# One row per arm, and one for the rows that have none. #}
{% macro arms(rows, most) %}
select __arm as label, count(*) filter (__is_complete) as complete, count(*) filter (not __is_complete) as incomplete,
    count(*) filter (__is_complete and (__propensity > 0 and __propensity < 1) is not true) as bad_propensities,
    count(*) filter (__is_complete and __cluster is null) as without_cluster
from {{ rows }}
group by __arm
order by complete = 0, __arm
limit {{ most }}
{% endmacro %}

{# The label as typed or, failing that, the only one that means the same: No, no, false, 0 and 0.0 all do. #}
{% macro find_label(wanted, labels) %}
with labels as (
    select unnest({{ labels | literal }}::varchar[]) as label, {{ lib.text(wanted | literal) }} as wanted
),
alike as (
    select label, wanted from labels
    where lower(trim(label)) = lower(trim(wanted)) or {{ lib.flag("label") }} = {{ lib.flag("wanted") }}
        or {{ lib.outcome("label") }} = try_cast(wanted as double)
)
select label from alike qualify label = wanted or count(*) over () = 1
{% endmacro %}

{# The rows of some arms, which hold this `share` of the treated. A known chance of treatment becomes that among them. #}
{% macro of_arms(rows, labels, share) %}
{% set treated = "__propensity * %s" % (share | literal) -%}
select * replace ({{ treated }} / ({{ treated }} + 1 - __propensity) as __propensity)
from {{ rows }} where list_contains({{ labels | literal }}, __arm)
{% endmacro %}

{# One row per stratum, with its rows in control and in each treated arm. #}
{% macro strata(rows, control, arms) %}
select __stratum, count(*) filter (__arm = {{ control | literal }}) as __controls,
    [{% for arm in arms %}count(*) filter (__arm = {{ arm | literal }}){{ ", " if not loop.last }}{% endfor %}] as __sizes,
    __controls > 0 and list_min(__sizes) > 0 as __has_every_arm
from {{ rows }}
where __is_complete
group by __stratum
order by __stratum
{% endmacro %}

{# A campaign's rows that can be compared. __propensity is the chance of any treatment, NULL if it was the same for
   all, and __shares divides it among the treated arms. #}
{% macro assigned(rows, strata, shares) %}
{% if strata -%}
select * exclude (__controls, __sizes, __has_every_arm)
    replace (coalesce(__propensity, list_sum(__sizes) / (list_sum(__sizes) + __controls)) as __propensity),
    [{% for _ in shares %}__sizes[{{ loop.index }}] / list_sum(__sizes){{ ", " if not loop.last }}{% endfor %}] as __shares
from {{ rows }} join {{ strata }} using (__stratum)
where __is_complete and __has_every_arm
{%- else -%}
select *, {{ shares | literal }} as __shares from {{ rows }} where __is_complete
{%- endif %}
{% endmacro %}
