{# From a query's rows to those that may be on a list. #}
{% import "lib/balance.sql" as balance %}
{% from "lib/control.sql" import is_drawn %}
{% from "lib/ids.sql" import person %}
{% from "lib/lists.sql" import first_day %}
{% from "lib/merges.sql" import with_other_ids %}
{% from "lib/suppression.sql" import is_suppressed %}

{% macro numbered(query) %}
select *, row_number() over () as _row from ({{ query }}
)
{% endmacro %}

{% macro customers(rows, id, contact) %}
select distinct {{ lib.text(id | ident) }} as customer_id from {{ rows }}
where {{ lib.text(id | ident) }} is not null
    {% if contact %}and {{ lib.flag(contact | ident) }} is distinct from 0{% endif %}
{% endmacro %}

{# Every member, held out or not, of a list sent within `days` of `sent`. #}
{% macro resting(sent, days) %}
select distinct customer_id from _liftdb.list_members
where list in (select list from _liftdb.lists where abs({{ first_day }} - {{ sent | literal }}) <= {{ days | literal }})
{% endmacro %}

{# Those of the customers who are left out, each with the first reason that holds. #}
{% macro left_out(customers, given, groups, resting, has_suppressed, has_merged) %}
select * from (
    select customer_id, case
        when {{ is_suppressed("c.customer_id") if has_suppressed else "false" }} then 'on the do-not-contact list'
        {% if given %}when {{ person("c.customer_id") }} in (select person from {{ given }}) then 'in --suppress'{% endif %}
        {% for group in groups %}when {{ is_drawn("c.customer_id", group) }} then 'in the control group' {% endfor %}
        {% if resting -%}
        when {{ person("c.customer_id") }}
            in (select {{ person("r.customer_id") }} from {{ with_other_ids(resting) }} r)
            then 'resting'
        {%- endif %}
        {% if has_merged -%}
        when c.customer_id in (
            select a.customer_id
            from {{ customers }} a join _liftdb.merged_ids i on i.person = {{ person("a.customer_id") }}
            qualify row_number() over (partition by survivor order by a.customer_id != survivor, a.customer_id) > 1
        ) then 'in the query under another id too'
        {%- endif %}
    end as reason
    from {{ customers }} c
)
where reason is not null
{% endmacro %}

{% macro reasons(left_out) %}
select reason, count(*) from {{ left_out }} group by reason order by reason
{% endmacro %}

{# A new list skips nearly all of an arm if it reaches at most this share of what it reaches of the other arm. #}
{% set NEARLY_NONE = 0.1 %}

{# The lists in the window's days that these customers would spoil: they hold nearly none of the holdout or of an arm,
   but not of both, and that is beyond chance. Mail that changes people's scores makes smaller differences. #}
{% macro spoiled(customers, left_out, window) %}
{% set remaining %}(from {{ customers }} except select customer_id from {{ left_out }}){% endset %}
with arms as (
    select list, held_out, offer, count(*)::double as size,
        avg((customer_id in {{ with_other_ids(remaining) }})::integer) as reached
    from _liftdb.list_members
    where is_first and not has_dropped_out and list in (
        select list from _liftdb.lists
        where holdout > 0
            and {{ first_day }} <= {{ window.last_day | literal }} and last_day >= {{ window.first_day | literal }}
    )
    group by list, held_out, offer
),
pairs as (
    select list, arm.offer, arm.size as n1, holdout.size as n0, arm.reached as seen, holdout.reached as compared_with,
        (seen * n1 + compared_with * n0) / (n1 + n0) as share
    from arms arm join arms holdout using (list)
    where holdout.held_out and not arm.held_out
),
tests as (
    with sums as (
        select list, offer, 'reach' as test, null as other, seen, compared_with, 1 as step,
            {{ balance.when_drawn("greatest(share * (1 - share), 0)", "share * (1 - share) * (1 - 2 * share)") }}
        from pairs
    ),
    {{ balance.p_values("sums") }}
)
select distinct list from tests
where least(seen, compared_with) <= {{ NEARLY_NONE }} * greatest(seen, compared_with)
    and p_value < {{ balance.FALSE_DOUBT_CHANCE }}
order by list
{% endmacro %}

{# Leave out those of the customers who are members of these lists, in any arm. #}
{% macro leave_out_members(customers, left_out, lists) %}
{% set members %}(from _liftdb.list_members where list_contains({{ lists | literal }}, list)){% endset %}
insert into {{ left_out }}
select customer_id, 'on a running list that this one would spoil'
from {{ customers }} anti join {{ left_out }} using (customer_id)
where customer_id in {{ with_other_ids(members) }}
{% endmacro %}

{# Each remaining customer's arm. The offers have a draw of their own. #}
{% macro drawn(customers, left_out, draw) %}
select customer_id, {{ lib.uniform("customer_id", draw.holdout_salt) }} < {{ draw.holdout | literal }} as held_out,
    {% if draw.offers -%}
    case when not held_out then {{ draw.offers | literal }}[
        1 + floor({{ draw.offers | length }} * {{ lib.uniform("customer_id", draw.arm_salt) }})::integer
    ] end
    {%- else %}null::varchar{% endif %} as offer
from {{ customers }} anti join {{ left_out }} using (customer_id)
{% endmacro %}
