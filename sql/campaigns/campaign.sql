-- A list as a randomized experiment, with its categories, most listed first.
create or replace temp table _liftdb_campaign as
select customer_id as CustomerId, case when bool_or(held_out) then 'Holdout' else 'Contacted' end as Arm, max(converted) as Converted
from _liftdb.list_members where list = {{ name | literal }}
group by customer_id;

select (select count(Converted) from _liftdb_campaign), (select count(*) from _liftdb_campaign where Arm = 'Holdout'),
    (select coalesce(list(category order by members desc, category), []) from (
        select category, count(*) as members from _liftdb.list_members
        where list = {{ name | literal }} and category is not null group by category
    ));
