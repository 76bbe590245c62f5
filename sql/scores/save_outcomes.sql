delete from _liftdb.outcomes where month = {{ month | literal }};
insert into _liftdb.outcomes
select {{ month | literal }}, category, customer_id, outcome
from _scratch.outcomes
where category in (select category from _liftdb.segments where month = {{ month | literal }})
order by category;
