-- A list's result keeps the discounts that its profit allows for.
alter table _liftdb.list_results add column discounts double;
update _liftdb.list_results r set discounts = given.discounts
from (
    select list, round(sum(discount * converted), 6) as discounts from _liftdb.list_members
    where not held_out group by list
) given
where given.list = r.list;
