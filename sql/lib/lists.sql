{# What the templates of lists share. #}
{% import "lib/control.sql" as control %}
{% import "lib/suppression.sql" as suppression %}

{# Whether a member, joined to their row of _liftdb.lists, is suppressed or in the standing control group. #}
{% macro is_barred(id, session) -%}
({{ suppression.shown(id, session) }} or ({{ control.shown_by_draw(id, session) }} and has_row_numbers is not true))
{%- endmacro %}

{# The first day whose purchases count, for a row of _liftdb.lists. #}
{% set first_day = "coalesce(sent, period)" %}

{# Whether two rows of _liftdb.lists are different lists with a day in common. #}
{% macro overlap(one, other) -%}
({{ one }}.list != {{ other }}.list
    and coalesce({{ one }}.sent, {{ one }}.period) <= {{ other }}.last_day
    and coalesce({{ other }}.sent, {{ other }}.period) <= {{ one }}.last_day)
{%- endmacro %}

{# One list's rows in a private table. #}
{% macro rows_of(table, name) %}{{ rows_of_all(table, [name]) }}{% endmacro %}

{# The same for several lists. #}
{% macro rows_of_all(table, names) -%}
(from _liftdb.{{ table }} where list in ({{ names | map("literal") | join(", ") }}))
{%- endmacro %}

{# A member's chance in a window that is `length` periods long, as if purchases came at a steady rate.
   `added` is an experiment's uplift or, with no score, its whole prediction. That is taken as it is. #}
{% macro expected(probability, added, target, length) -%}
case when coalesce({{ probability }}, {{ added }}) is not null then least(greatest(coalesce(
    case when {{ length }} = 1 then {{ probability }} when {{ target }} = 'lapse' then pow({{ probability }}, {{ length }})
        else 1 - pow(1 - {{ probability }}, {{ length }}) end,
0) + coalesce({{ added }}, 0), 0), 1) end
{%- endmacro %}
