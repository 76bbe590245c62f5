{% from "lib/scores.sql" import has_outcomes %}
create or replace table _scratch.known as
select category from _liftdb_monthly where month = {{ month | literal }} group by category having {{ has_outcomes }};

create or replace table _scratch.outcomes as
select category, customer_id, case when category in (from _scratch.known) then outcome end as outcome
from _liftdb_monthly
where month = {{ month | literal }} and (outcome is distinct from 0 or category not in (from _scratch.known));
