{# A list's file. Its rows are kept in a table of the list's own, since its columns are those of the user's query.
   They are stored as c1, c2 and so on, after the member's customer_id and category. #}
{% from "lib/lists.sql" import is_barred, may_contact, rows_of %}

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

{# The rows to write. A list with no stored file has only what its members' rows hold. #}
{% macro contacts(stored, table, session) %}
with allowed as (
    select m.rowid as place, customer_id, category, coalesce(offer, arm) as arm
    from _liftdb.list_members m join _liftdb.lists l using (list)
    where list = {{ stored.name | literal }} and {{ may_contact("customer_id", session) }}
)
{% if stored.file_columns -%}
select {% for column in stored.file_columns %}f.c{{ loop.index }} as {{ column | ident }}, {% endfor %}
from {{ table }} f semi join allowed a on a.customer_id = f.customer_id and a.category is not distinct from f.category
order by f.rowid
{%- else -%}
select customer_id as CustomerId, category as CategoryCode, arm as {{ "Offer" if stored.kind == "plan" else "Arm" }}
from allowed
order by place
{%- endif %}
{% endmacro %}

{# How many of the customers who were to be contacted are left out: as suppressed, as members of the control group,
   and as having dropped out. #}
{% macro left_out(name, session) %}
{% import "lib/suppression.sql" as suppression %}
with members as (
    select customer_id, has_dropped_out, {{ suppression.shown("customer_id", session) }} as is_suppressed,
        {{ is_barred("customer_id", session) }} as is_barred
    from {{ rows_of("list_members", name) }} join _liftdb.lists using (list)
    where not held_out
)
select count(distinct customer_id) filter (is_suppressed),
    count(distinct customer_id) filter (is_barred and not is_suppressed),
    count(distinct customer_id) filter (has_dropped_out and not is_barred)
from members
{% endmacro %}
