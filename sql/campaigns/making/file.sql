{# A list's file. Its rows are kept in a table of the list's own, since its columns are those of the user's query.
   They are stored as c1, c2 and so on, after the member's customer_id and category. #}
{% import "lib/suppression.sql" as suppression %}
{% from "lib/lists.sql" import is_barred %}

{# The members, each with the first of the query's rows that gives their customer and category. #}
{% macro matched_by_category(name, rows, columns) %}
select m.customer_id, m.category, m.held_out, m.offer, min(q._row) as _row, min(m.rowid) as place
from _liftdb.list_members m join {{ rows }} q
    on {{ lib.text("q." ~ columns.CustomerId | ident) }} = m.customer_id
    and {{ lib.text("q." ~ columns.CategoryCode | ident if columns.CategoryCode else "null") }}
        is not distinct from m.category
where m.list = {{ name | literal }}
    {% if columns.Contact %}and {{ lib.flag("q." ~ columns.Contact | ident) }} is distinct from 0{% endif %}
group by m.customer_id, m.category, m.held_out, m.offer
{% endmacro %}

{# The same for a plan, whose query gives customers, or customers and offers. Of a customer's rows, a member takes the
   one that best matches their offer. #}
{% macro matched_by_offer(name, rows, columns) %}
{% set offer = "lower(trim(%s))" % lib.text("q." ~ columns.Offer | ident) if columns.Offer else "null::varchar" %}
select m.customer_id, m.category, m.held_out, m.arm as offer, q._row, m.rowid as place
from _liftdb.list_members m join {{ rows }} q on {{ lib.text("q." ~ columns.CustomerId | ident) }} = m.customer_id
where m.list = {{ name | literal }} and coalesce({{ offer }} = lower(m.arm), true)
    {% if columns.Contact %}and {{ lib.flag("q." ~ columns.Contact | ident) }} is distinct from 0{% endif %}
qualify row_number() over (
    partition by m.rowid
    order by {{ offer }} is null,
        {% if columns.CategoryCode %}{{ lib.text("q." ~ columns.CategoryCode | ident) }} = m.category desc,{% endif %}
        q._row
) = 1
{% endmacro %}

{# `cells` are SQL on the `matched` member (m) and their row of the query (q). #}
{% macro save(table, rows, matched, cells) %}
create or replace table {{ table }} as
select m.customer_id, m.category {%- for cell in cells %}, {{ cell }} as c{{ loop.index }}{% endfor %}
from {{ matched }} m join {{ rows }} q using (_row)
where not m.held_out
order by m.place
{% endmacro %}

{% macro drop(table) %}
drop table if exists {{ table }}
{% endmacro %}

{# The members who were to be contacted, each with the reason why they may not be any more, if there is one. #}
{% macro members(name, session) %}
select m.rowid as place, customer_id, category, coalesce(offer, arm) as arm,
    case when {{ is_barred("customer_id", session) }} then
            case when {{ suppression.shown("customer_id", session) }} then 'suppressed' else 'in the control group' end
        when has_dropped_out then 'no longer eligible' end as reason
from _liftdb.list_members m join _liftdb.lists using (list)
where list = {{ name | literal }} and not held_out
{% endmacro %}

{% macro left_out(members) %}
select reason, count(distinct customer_id) from {{ members }} where reason is not null group by reason order by reason
{% endmacro %}

{# The rows to write. A list with no stored file has only what its members' rows hold. #}
{% macro contacts(stored, table, members) %}
{% if stored.file_columns -%}
select {% for column in stored.file_columns %}f.c{{ loop.index }} as {{ column | ident }}, {% endfor %}
from {{ table }} f semi join (from {{ members }} where reason is null) m
    on m.customer_id = f.customer_id and m.category is not distinct from f.category
order by f.rowid
{%- else -%}
select customer_id as CustomerId, category as CategoryCode, arm as {{ "Offer" if stored.kind == "plan" else "Arm" }}
from {{ members }}
where reason is null
order by place
{%- endif %}
{% endmacro %}
