{# Who is in a control group. #}
{% from "lib/ids.sql" import person %}

{# An id's own draw, which also decides for a customer whom liftdb has not met yet. #}
{% macro own_draw(id, group) %}({{ lib.uniform(person(id), group.seed) }} < {{ group.share | literal }}){% endmacro %}

{# The customer's draw, which for a merged customer may be that of another id. #}
{% macro is_drawn(id, group) -%}
({{ own_draw(id, group) }} != ({{ person(id) }} in (
    select person from _liftdb.merged_draws where is_overturned and seed = {{ group.seed | literal }}
)))
{%- endmacro %}

{# The known members of the group that has not ended. #}
{% set standing %}(
    select customer_id, since from _liftdb.control_members join _liftdb.control_groups using (number) where until is null
){% endset %}

{# For a view, which pays for no join while no group stands. #}
{% macro shown(id, session) -%}
{% if session.setting("has_control_group") %}({{ id }} in (select customer_id from {{ standing }})){% else %}false{% endif %}
{%- endmacro %}

{# The same for ids that may not be enrolled, such as those of a scored table. It makes the draw for each row. #}
{% macro shown_by_draw(id, session) -%}
{% if session.setting("has_control_group") -%}
{% set seed, share = session.rows("lib/control.standing_draw")[0] -%}
{{ is_drawn(id, {"seed": seed, "share": share}) }}
{%- else %}false{% endif %}
{%- endmacro %}

{% macro standing_draw() %}
select seed, share from _liftdb.control_groups where until is null
{% endmacro %}

{% set meaning = "Whether the customer is in the standing control group, and so must not be contacted." %}
