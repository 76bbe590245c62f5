select {{ feature.name | ident }}::varchar as level, count(*) from {{ rows }}
where {{ feature.name | ident }}::varchar not in (select unnest({{ feature.levels | literal }}::varchar[]))
group by all order by count(*) desc, 1 limit 1000
