insert into _liftdb.experiments values (
    {{ name | literal }}, {{ source | literal }}, {{ table | literal }}, {{ id | literal }}, {{ treatment | literal }},
    {{ outcome | literal }}, {{ propensity | literal }}, {{ control | literal }}, {{ customers | literal }}
)
