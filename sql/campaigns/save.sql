insert into _liftdb.lists values ({{ [name, month, query, holdout, seed] | map("literal") | join(", ") }});
insert into _liftdb.list_members
select {{ name | literal }}, customer_id, category, held_out, expected, null from _scratch.members order by _row;
