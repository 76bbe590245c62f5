insert into _liftdb.models
values ({{ name | literal }}, {{ kind | literal }}, {{ source | literal }}, {{ rows | literal }},
    {{ parameters | literal }}, {{ metrics | literal }});

insert into _liftdb.feature_gains
select {{ name | literal }}, unnest({{ importance.keys() | list | literal }}::varchar[]),
    unnest({{ importance.values() | list | literal }}::double[]);
