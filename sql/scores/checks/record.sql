{# The stored record of a published period's check. #}

{# Mark as checked the segments whose outcomes are in, and return all that are so marked. With no `categories`, all are in. #}
{% macro mark(tables, period, feed, categories) %}
{% set these = "period = " ~ period.first_day | literal %}
update {{ tables }}.score_periods set checked_volume = {{ feed.volume }}, checked_stamp = {{ feed.stamp | literal }}
where {{ these }};
{% if categories is not none %}{% set these = these ~ " and list_contains(" ~ categories | literal ~ "::varchar[], category)" %}{% endif %}
update {{ tables }}.segments set is_checked = true where {{ these }};
delete from {{ tables }}.outcomes where {{ these }};
select distinct category from {{ tables }}.segments where {{ these }}
{% endmacro %}

{% macro of_categories(outcomes, categories) %}
from {{ outcomes }} where category in (select unnest({{ categories | literal }}::varchar[]))
{% endmacro %}

{% macro checked_segments(tables, period) %}
select segment, market, category, size from {{ tables }}.segments where is_checked and period = {{ period.first_day | literal }}
{% endmacro %}

{# `findings` holds the rows for each table. #}
{% macro save(tables, period, findings) %}
{% for table, rows in findings.items() -%}
delete from {{ tables }}.{{ table }} where period = {{ period.first_day | literal }};
insert into {{ tables }}.{{ table }} by name select {{ period.first_day | literal }} as period, * from {{ rows }};
{% endfor %}
{% endmacro %}

{% macro has_decayed(tables, period) %}
select coalesce(bool_or(retrain), false) from {{ tables }}.segment_health where period = {{ period.first_day | literal }}
{% endmacro %}

{# How much the period's candidates bought, in events, and how much its base rates would have given. #}
{% macro turnout(tables, period, target) %}
{% macro bought(outcomes) %}{{ outcomes if target.if_bought else "h.customers - " ~ outcomes }}{% endmacro %}
select sum(({{ bought("h.total") }}) / event_size), sum(({{ bought("h.customers * base_rate") }}) / event_size)
from {{ tables }}.segment_health h join {{ tables }}.segments using (period, market, category)
where period = {{ period.first_day | literal }} and base_rate is not null
{% endmacro %}
