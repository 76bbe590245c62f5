{# From a query's rows to those that may be on a list. #}
{% from "lib/control.sql" import is_drawn %}
{% from "lib/ids.sql" import person %}
{% from "lib/lists.sql" import first_day %}
{% from "lib/suppression.sql" import is_suppressed %}

{% macro numbered(query) %}
select *, row_number() over () as _row from ({{ query }}
)
{% endmacro %}

{% macro customers(rows, id) %}
select distinct {{ lib.text(id | ident) }} as customer_id from {{ rows }} where {{ lib.text(id | ident) }} is not null
{% endmacro %}

{# Every member, held out or not, of a list sent within `days` of `sent`. #}
{% macro resting(sent, days) %}
select distinct customer_id from _liftdb.list_members
where list in (select list from _liftdb.lists where abs({{ first_day }} - {{ sent | literal }}) <= {{ days | literal }})
{% endmacro %}

{# Those of the customers who are left out, each with the first reason that holds. `earlier` has those whom the same
   list left out when it was made. #}
{% macro left_out(customers, given, groups, resting, earlier, has_suppressed) %}
select * from (
    select customer_id, case
        when {{ is_suppressed("c.customer_id") if has_suppressed else "false" }} then 'on the do-not-contact list'
        {% if earlier %}when customer_id in (select customer_id from {{ earlier }}) then 'among those left out when the list was made'{% endif %}
        {% if given %}when {{ person("c.customer_id") }} in (select person from {{ given }}) then 'in --suppress'{% endif %}
        {% for group in groups %}when {{ is_drawn("c.customer_id", group) }} then 'in the control group' {% endfor %}
        {% if resting %}when {{ person("c.customer_id") }} in (select {{ person("r.customer_id") }} from {{ resting }} r) then 'resting'{% endif %}
    end as reason
    from {{ customers }} c
)
where reason is not null
{% endmacro %}

{% macro reasons(left_out) %}
select reason, count(*) from {{ left_out }} group by reason order by reason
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
