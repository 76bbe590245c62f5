{# What `--replace-period` would replace. `column` is the name of the dates. #}
{% macro moments(rows, column) %}(select {{ column | ident }}::timestamp as moment from {{ rows }}){% endmacro %}

{# The span that the incoming rows replace, and how many of them have no date. Rows with times of day replace those
   from their first time to their last, since an extract may be cut within a day, as by another time zone. Stored rows
   at midnight stand for whole days, unless others in the month before have times. #}
{% macro span(table, incoming, column) %}
{% set has_time = "moment::time <> time '00:00'" %}
with covered as (
    select min(moment) as earliest, max(moment) as latest, count(*) - count(moment) as undated,
        bool_or({{ has_time }}) as has_times
    from {{ moments(incoming, column) }}
)
select
    case when has_times and exists (
        from {{ moments(table, column) }} where {{ has_time }} and earliest::date - moment::date between 0 and 31
    ) then earliest else earliest::date end,
    case when has_times then latest else latest::date + time '23:59:59.999999' end,
    undated
from covered
{% endmacro %}

{# One row per stored week that would be left with under half of its rows: its first and last stored day, and its rows
   before and after. Rows on later or earlier days do not make up for the loss. The first and the last day of a longer
   span are judged alone too, since a stray row there would replace just that day. #}
{% macro losses(table, incoming, column, span) %}
{% set first, last = span.starts | literal, span.ends | literal %}
with stored as (
    select moment::date as day, count(*) as before,
        count(*) filter (moment not between {{ first }} and {{ last }}) as kept
    from {{ moments(table, column) }}
    where moment >= date_trunc('week', {{ first }}) and moment < date_trunc('week', {{ last }}) + interval 7 days
    group by day
),
arriving as (select moment::date as day, count(*) as added from {{ moments(incoming, column) }} group by day),
weeks as (
    select 'week' as unit, min(day) as first_day, max(day) as last_day, sum(before) as before, sum(kept) as kept
    from stored
    group by date_trunc('week', day)
),
ends as (
    select 'day', day, day, before - kept, 0 from stored
    where day in ({{ first }}::date, {{ last }}::date) and {{ first }}::date < {{ last }}::date
)
select unit, first_day, last_day, before,
    kept + (select coalesce(sum(added), 0) from arriving where day between first_day and last_day) as after
from (from weeks union all from ends)
where 2 * after < before
order by unit desc, first_day
{% endmacro %}

{# The first and the last incoming row: its day, its cells, and the rows within a week of it and on its day. #}
{% macro outermost(incoming, column, file) %}
{% for order in ("asc", "desc") -%}
(
    select _liftdb_day, _liftdb_cells,
        (select count(*) from {{ moments(incoming, column) }} where abs(moment::date - _liftdb_day) < 7),
        (select count(*) from {{ moments(incoming, column) }} where moment::date = _liftdb_day)
    from (
        select {{ column | ident }}::date as _liftdb_day,
            concat_ws(',', *columns(* exclude ({{ file }}))) as _liftdb_cells
        from {{ incoming }}
        order by {{ column | ident }} {{ order }}, _liftdb_cells
        limit 1
    )
) {{ "union all" if loop.first }}
{% endfor %}
{% endmacro %}

{% macro remove(table, column, span) %}
delete from {{ table }}
where {{ column | ident }}::timestamp between {{ span.starts | literal }} and {{ span.ends | literal }}
{% endmacro %}

{% macro kept_at_the_ends(table, column, span) %}
select count(*) from {{ moments(table, column) }}
where moment::date in ({{ span.starts | literal }}::date, {{ span.ends | literal }}::date)
{% endmacro %}
