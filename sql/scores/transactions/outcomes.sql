create or replace table _scratch.outcomes as
select distinct category, customer_id, 1 as outcome
from _liftdb_purchases
where day between {{ month | literal }} and last_day({{ month | literal }}) and category is not null;
