-- For PostgreSQL: the other tables that a delete from this one would change, by cascade, set null or set default.
select distinct conrelid::regclass::text as name
from pg_constraint
where contype = 'f' and confdeltype in ('c', 'n', 'd') and confrelid = {{ table | literal }}::regclass and conrelid <> confrelid
order by name
