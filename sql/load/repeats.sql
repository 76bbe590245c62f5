{# Compare one incoming file with the rows that are held already. `sides` is a `Sides` of loader/repeats.py. #}

{% set least_share_of_file = 0.1 %}{# A file or a day that shares less is other sales, of which a few look alike, #}
{% set least_share_of_held = 0.5 %}{# unless it has this share of the held rows, as when those were a day's first. #}
{% set fewest_in_a_whole_day = 5 %}{# So many different rows do not all look alike by chance. #}
{% set most_unexplained = 0.1 %}{# Rows that only one side has, for each row that they share. #}
{% set nearly_all = 0.9 %}
{% set days_judged_by_column = 14 %}
{% set fewest_in_a_changed_column = 20 %}{# So many rows do not agree in all their other cells by chance. #}

{% macro digest(sides) %}hash({{ sides.columns | map("ident") | join(", ") }}){% endmacro %}

{% macro repeats(shared, arriving, missing) -%}
({{ shared }} > 0 and ({{ shared }} >= {{ least_share_of_file }} * {{ arriving }}
    or {{ shared }} >= {{ least_share_of_held }} * ({{ shared }} + {{ missing }})))
{%- endmacro %}

{# One row per file: its number, first and last time, and whether some rows have no time. #}
{% macro spans(sides) %}
select {{ sides.file }}, min({{ sides.moment }}), max({{ sides.moment }}), count({{ sides.moment }}) < count(*)
from {{ sides.incoming }}
group by {{ sides.file }}
order by {{ sides.file }}
{% endmacro %}

{# Whether over 1% of the rows are copies of another in their file. #}
{% macro has_many_copies(sides) %}
select count(distinct ({{ sides.file }}, {{ digest(sides) }})) < 0.99 * count(*) from {{ sides.incoming }}
{% endmacro %}

{% macro arriving(sides, span) -%}
(from {{ sides.incoming }} where {{ sides.file }} = {{ span.file }})
{%- endmacro %}

{# The rows of the table, and of the earlier files, that lie within a file's span. #}
{% macro held(sides, span) -%}
{% set columns = sides.columns | map("ident") | join(", ") -%}
(from (
    select {{ columns }} from {{ sides.incoming }}
    where {{ sides.file }} < {{ span.file if sides.among_files else 0 }}
    {% if sides.table %}union all select {{ columns }} from {{ sides.table }}{% endif %}
)
where {{ sides.moment }} between {{ span.first | literal }} and {{ span.last | literal }}
    {% if span.has_undated %}or {{ sides.moment }} is null{% endif %})
{%- endmacro %}

{% macro meets(sides, span) %}
select exists (from {{ held(sides, span) }})
{% endmacro %}

{# `rows` has each different row, with its copies on both sides (shared), in the file alone (surplus) and among the
   held rows alone (missing). `days` sums those for each day that has held rows. Its `amid` counts the file's rows
   from the day's first held time to its last, so that a file which overlaps by an hour is judged by that hour. #}
{% macro compare(sides, span) %}
create or replace temp table _liftdb_rows as
with both_sides as (
    select {{ sides.moment }} as moment, {{ digest(sides) }} as digest, true as is_new from {{ arriving(sides, span) }}
    union all
    select {{ sides.moment }}, {{ digest(sides) }}, false from {{ held(sides, span) }}
),
counted as (
    select moment, digest, count(*) filter (is_new) as in_file, count(*) filter (not is_new) as in_held
    from both_sides
    group by moment, digest
)
select coalesce(moment, 'infinity') as moment, coalesce(moment, 'infinity')::date as day, digest,
    least(in_file, in_held) as shared, in_file - shared as surplus, in_held - shared as missing
from counted;

create or replace temp table _liftdb_days as
with held_times as (
    select day, min(moment) as earliest, max(moment) as latest from _liftdb_rows where shared + missing > 0 group by day
),
summed as (
    select day, sum(shared) as shared, sum(surplus) as surplus, sum(missing) as missing,
        sum(shared + surplus) filter (moment between earliest and latest) as amid,
        count(*) filter (shared > 0) as different_shared
    from _liftdb_rows join held_times using (day)
    group by day
)
select *, {{ repeats("shared", "amid", "missing") }} as is_repeated,
    coalesce(day in ({{ span.first | literal }}::date, {{ span.last | literal }}::date), false) as is_at_an_end
from summed
{% endmacro %}

{# One row, with the fields of `Overlap`. The held rows have one source if the file lacks few of them on the days that
   it repeats. Then a day with rows on each side alone was corrected, unless the file was cut in that day. #}
{% macro overlap() %}
with totals as (
    select coalesce(sum(shared), 0) as all_shared, coalesce(sum(amid), 0) as all_amid,
        coalesce(sum(missing) filter (shared + surplus > 0), 0) as all_missing,
        sum(shared) filter (is_repeated) as repeated,
        sum(greatest(missing - surplus, 0)) filter (is_repeated) <= {{ most_unexplained }} * repeated as has_one_source,
        sum(least(missing, surplus)) filter (is_repeated) > {{ most_unexplained }} * repeated as differs_much,
        bool_or(surplus = 0 and different_shared >= {{ fewest_in_a_whole_day }}) as repeats_a_whole_day,
        bool_or(missing > 0) as lacks_rows
    from _liftdb_days
)
select all_shared, all_amid, {{ repeats("all_shared", "all_amid", "all_missing") }}, repeats_a_whole_day,
    (select sum(surplus) from _liftdb_rows), lacks_rows, has_one_source,
    (
        select min(day) from _liftdb_days
        where is_repeated and surplus > 0 and missing > 0
            and (differs_much or (has_one_source and not (is_at_an_end and missing > surplus)))
    )
from totals
{% endmacro %}

{# For each row and column, a hash of the row's other cells. #}
{% macro all_but_one(sides, rows) -%}
(select digest, unnest(range({{ sides.columns | length }})) as position,
    xor(list_aggregate(cells, 'bit_xor'), unnest(cells)) as others
from (
    select {{ digest(sides) }} as digest,
        [{% for column in sides.columns %}hash(hash({{ column | ident }}, {{ loop.index }})), {% endfor %}] as cells
    from {{ rows }}
))
{%- endmacro %}

{# The day and the column of a held row that the file has with one cell changed, if there is one. Such a pair may be
   chance. So the other cells must tell nearly all of the file's rows apart where it may well lack the held row, as
   another source's or at its cut ends, and all of them where the new row is on a new day. #}
{% macro changed_cell(sides, span, has_one_source) %}
{% set lacking -%}
(from {{ held(sides, span) }} where {{ digest(sides) }} in (select digest from _liftdb_rows where missing > 0))
{%- endset %}
with in_file as materialized (from {{ all_but_one(sides, arriving(sides, span)) }}),
telling as (
    select position, count(distinct others) / count(distinct digest) as told_apart from in_file group by position
),
new as (
    select day, position, others from in_file join _liftdb_rows using (digest)
    where surplus > 0 {% if not has_one_source %}and day in (select day from _liftdb_days where is_repeated){% endif %}
),
old as (
    select day, position, others, is_at_an_end
    from {{ all_but_one(sides, lacking) }} join _liftdb_rows using (digest) join _liftdb_days using (day)
)
select old.day, position from old join new using (position, others) join telling using (position)
where (old.day = new.day or not old.is_at_an_end)
    and told_apart >= case
        when new.day not in (select day from _liftdb_days) then 1
        when old.is_at_an_end or not {{ has_one_source | literal }} then {{ nearly_all }}
        else 0 end
order by all
limit 1
{% endmacro %}

{# The column in which a file that seems to be other sales differs from the held rows throughout, and how many rows
   are otherwise the same. A spreadsheet does that when it drops the seconds. A file of refunds pairs up too, but
   with few of the held rows. The latest days stand for all. #}
{% macro changed_column(sides, span) %}
with judged as (select day from _liftdb_days order by day desc limit {{ days_judged_by_column }}),
{% for name, rows in [("in_file", arriving(sides, span)), ("in_held", held(sides, span))] -%}
{% set on_those_days %}(from {{ rows }} where ({{ sides.moment }})::date in (from judged)){% endset -%}
{{ name }} as (
    select day, position, others, count(distinct digest) as different
    from {{ all_but_one(sides, on_those_days) }} join _liftdb_rows using (digest)
    group by day, position, others
){{ "," if loop.first }}
{% endfor -%}
select position, count(*) filter (in_file.different > 0 and in_held.different > 0) as paired
from in_file full join in_held using (day, position, others)
group by position
having paired >= {{ fewest_in_a_changed_column }}
    and paired >= {{ nearly_all }} * least(sum(in_file.different), sum(in_held.different))
    and paired >= {{ least_share_of_held }} * sum(in_held.different)
    and count(in_file.different) >= {{ nearly_all }} * sum(in_file.different)
    and count(in_held.different) >= {{ nearly_all }} * sum(in_held.different)
order by paired desc, position
limit 1
{% endmacro %}

{# Drop the file's copies of held rows, on every day or on the repeated ones. #}
{% macro drop(sides, span, on_every_day) %}
delete from {{ sides.incoming }}
where rowid in (
    select position
    from (
        select rowid as position, {{ digest(sides) }} as digest from {{ sides.incoming }}
        where {{ sides.file }} = {{ span.file }}
    ) join _liftdb_rows using (digest)
    where shared > 0 {% if not on_every_day %}and day in (select day from _liftdb_days where is_repeated){% endif %}
    qualify row_number() over (partition by digest order by position) <= shared
)
{% endmacro %}
