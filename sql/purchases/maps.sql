{# Read, vet and store a map of customer ids or of category codes. A `kind` is a `Kind` of maps.py. A link is a row of
   `old` and `new` as they were written, and of `source` and `target`, by which they are matched. #}
{% from "lib/ids.sql" import person, resemblance %}
{% from "lib/merges.sql" import with_other_ids %}

{% macro key(kind, value) %}{{ person(value) if kind.column == "customer_id" else value }}{% endmacro %}

{# pandas writes whole numbers as 42.0 when their column has a blank. #}
{% macro cell(column) -%}
case when bool_and(regexp_full_match({{ column }}, '\d+(\.0)?')) over () then replace({{ column }}, '.0', '')
    else {{ column }} end
{%- endmacro %}

{# The user's rows, numbered, less those that merge nothing. #}
{% macro given(kind, rows, old, new) %}
with written as (
    select row_number() over () as line, nullif(trim({{ lib.text(old | ident) }}), '') as old_cell,
        nullif(trim({{ lib.text(new | ident) }}), '') as new_cell
    from {{ rows }}
)
select *, {{ key(kind, "old") }} as source, {{ key(kind, "new") }} as target
from (select line, {{ cell("old_cell") }} as old, {{ cell("new_cell") }} as new from written)
where new is not null and old is distinct from new
{% endmacro %}

{% macro first_blank(given) %}
select min(line) from {{ given }} where old is null
{% endmacro %}

{% macro ids(given) %}
select source as person, old as customer_id from {{ given }} union select target, new from {{ given }}
{% endmacro %}

{# The stored links, which have the line 0. #}
{% macro stored(kind) %}
select 0 as line, {{ kind.column }} as old, merged_into as new,
    {{ key(kind, "old") }} as source, {{ key(kind, "new") }} as target
from {{ kind.table }}
{% endmacro %}

{# The earliest link of each source. One that only respells an address is kept beside it. #}
{% macro with_given(kind, given) %}
from (from ({{ stored(kind) }}) union all from {{ given }})
qualify row_number() over (partition by source, source = target order by line) = 1
{% endmacro %}

{% macro without_given(kind, given) %}
from ({{ stored(kind) }}) anti join {{ given }} using (source, target)
{% endmacro %}

{% macro first_steps(links) %}
select source, target, 1::bigint as steps from {{ links }} where source != target
{% endmacro %}

{# Every path that does not yet reach the end of its chain goes on by its target's path. #}
{% macro further(paths) %}
select p.source, coalesce(next.target, p.target) as target, p.steps + coalesce(next.steps, 0) as steps
from {{ paths }} p left join {{ paths }} next on next.source = p.target
{% endmacro %}

{% macro unfinished(paths) %}
select count(*) from {{ paths }} where target in (select source from {{ paths }})
{% endmacro %}

{# The last row that is part of a circle. By now, every unfinished path ends on one. #}
{% macro in_circle(links, paths) %}
select line, old, new from {{ links }}
where source != target and source in (select target from {{ paths }})
order by line desc limit 1
{% endmacro %}

{# The first row whose two sides end in different survivors, with the link that was taken in its place. #}
{% macro second_target(given, links, paths) %}
select g.line, g.old, g.new, taken.line, taken.new
from (from {{ given }} anti join {{ links }} using (source, target)) g
    join {{ links }} taken on taken.source = g.source and taken.source != taken.target
    join {{ paths }} one on one.source = g.source
    left join {{ paths }} other on other.source = g.target
where one.target != coalesce(other.target, g.target)
order by g.line limit 1
{% endmacro %}

{% macro save(kind, links, paths) %}
delete from {{ kind.table }};
insert into {{ kind.table }} select old, new from {{ links }};
delete from {{ kind.resolved }};
insert into {{ kind.resolved }}
with spellings as (
    select source, coalesce(min(written) filter (is_new), min(written)) as written
    from (
        select source, old as written, false as is_new from {{ links }}
        union all select target, new, true from {{ links }}
    )
    group by source
),
ended as materialized (
    select source, written, coalesce(target, source) as target, coalesce(steps, 0) as steps
    from spellings left join {{ paths }} using (source)
),
ends as (
    select target, min(written) filter (steps = 0) as survivor, arg_min(written, (-steps, written)) as first
    from ended group by target
)
select {% if kind.column == "customer_id" %}source, {% endif %}written, survivor, first
from ended join ends using (target);
{% endmacro %}

{% macro first_codes() %}
select category, first from _liftdb.merged_codes where category = survivor
{% endmacro %}

{% macro codes() %}
select category, survivor from _liftdb.merged_codes where category != survivor
{% endmacro %}

{# Some ids, as id_files.sql gives them, and the other ids of the same customers. #}
{% macro with_others(ids) %}
select customer_id, {{ person("customer_id") }} as person, {{ resemblance("customer_id") }} as resemblance
from (select distinct customer_id from {{ with_other_ids(ids) }})
{% endmacro %}
