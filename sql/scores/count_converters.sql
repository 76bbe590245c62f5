select count(outcome) from _scratch.outcomes where category in (select unnest({{ categories | literal }}::varchar[]))
