insert into _liftdb.lists values ({{ [name, month, query, holdout, seed, is_late, is_foreign] | map("literal") | join(", ") }},
    now()::timestamp(0));
insert into _liftdb.list_members
select {{ name | literal }}, customer_id, category, held_out, expected, null, arm from _scratch.members order by _row;
