{% import "load/cells.sql" as cells %}
{% set text = feature.name | ident ~ "::varchar" %}
with _liftdb_seen as (select unnest({{ feature.levels | literal }}::varchar[]))
select {{ text }} as level, count(*) from {{ rows }}
where {{ text }} not in (from _liftdb_seen) and {{ cells.trimmed(text) }} not in (from _liftdb_seen)
group by all order by count(*) desc, 1 limit 1000
