{# A stored list whose command runs again. #}
{% from "lib/ids.sql" import person %}
{% from "lib/lists.sql" import is_barred, rows_of %}

{# Whether a refresh has changed a member's score since the list was made. #}
{% macro is_rescored(name) %}
select exists (
    from {{ rows_of("list_members", name) }} m
    join CustomerScores s on s.CustomerId = m.customer_id and s.CategoryCode = m.category
    where abs(s.Probability - m.probability) > 1e-6
)
{% endmacro %}

{# How many of the `asked` customers the list neither holds nor left out by its rules. #}
{% macro newcomers(name, asked, given, session) %}
select count(*) from {{ asked }} a, {{ rows_of("lists", name) }}
where customer_id not in (select customer_id from {{ rows_of("list_members", name) }})
    and customer_id not in (select customer_id from {{ rows_of("list_exclusions", name) }})
    and {{ person("a.customer_id") }} not in (select person from {{ given }})
    and not {{ is_barred("a.customer_id", session) }}
{% endmacro %}

{# Mark the members who are among the `given` ids and, if the query was asked, those whom it has not `matched`.
   The score views hide the suppressed and the control group, so their absence says nothing of the query. #}
{% macro drop_out(name, given, matched, session) %}
update _liftdb.list_members m set has_dropped_out = true
from _liftdb.lists l
where l.list = m.list and m.list = {{ name | literal }} and not has_dropped_out and (
    {{ person("m.customer_id") }} in (select person from {{ given }})
    {% if matched -%}
    or not {{ is_barred("m.customer_id", session) }} and not exists (
        from {{ matched }} k where k.customer_id = m.customer_id and k.category is not distinct from m.category
    )
    {%- endif %}
)
{% endmacro %}

{% macro members(name) %}
select customer_id from {{ rows_of("list_members", name) }}
{% endmacro %}

{% macro remaining(name, session) %}
select customer_id from {{ rows_of("list_members", name) }} join _liftdb.lists using (list)
where not has_dropped_out and not {{ is_barred("customer_id", session) }}
{% endmacro %}

{# Whether a plan took its gains from its query. #}
{% macro has_gains(name) %}
select exists (from {{ rows_of("plan_offers", name) }} where basis = 'own model')
{% endmacro %}
