-- Record the outcomes of a month's published categories. One that the user's table leaves out stays as it was.
{% set these = "month = " ~ month | literal ~ ("" if all_known else " and category in (from _scratch.known)") %}
update _liftdb.segments set is_checked = true where {{ these }};
delete from _liftdb.outcomes where {{ these }};
{% if keep -%}
insert into _liftdb.outcomes
select {{ month | literal }}, category, customer_id, outcome
from _scratch.outcomes
where category in (select category from _liftdb.segments where {{ these }})
order by category;
{% endif %}
{% if not all_known -%}
create or replace table _scratch.outcomes as from _liftdb.outcomes where month = {{ month | literal }};
{% endif %}
