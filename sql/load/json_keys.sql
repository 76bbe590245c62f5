-- Each key of the objects, in the order written, and whether it only ever holds lists or objects.
with shapes as (
    select json_keys(json) as keys, any_value(json) as example
    from read_json_objects({{ path | literal }}, format = 'auto', hive_partitioning = false)
    group by keys
),
listed as (
    select unnest(keys) as key, generate_subscripts(keys, 1) as position, example from shapes
)
select key, bool_and(json_type(example, '/' || key) in ('ARRAY', 'OBJECT'))
from listed
group by key
order by max(position), key
limit {{ most + 1 }}
