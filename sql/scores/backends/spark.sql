{# Where Spark's tasks read and leave rows: always in Parquet files. #}
{% import "scores/scoring.sql" as scoring %}

{% macro file_sizes(pattern) %}
select file_name, num_rows from parquet_file_metadata({{ pattern | literal }}) order by file_name
{% endmacro %}

{# Whole files, or a range of one big file's rows. #}
{% macro read(files, rows=none, hive=false) -%}
{% if rows is none -%}
(from read_parquet({{ files | literal }}, hive_partitioning = {{ hive | literal }}))
{%- else -%}
(select * exclude (file_row_number)
from read_parquet({{ files | literal }}, hive_partitioning = {{ hive | literal }}, file_row_number = true)
where file_row_number >= {{ rows[0] }} and file_row_number < {{ rows[1] }})
{%- endif %}
{%- endmacro %}

{% macro write(rows, file) %}
copy (from {{ rows }}) to {{ file | literal }} (format parquet);
{% endmacro %}

{# How each segment begins and ends in one part of the sorted scores. #}
{% macro edges(rows, part) %}
select {{ part }} as part, segment, count(*) as customers, max(raw_score) as top, min(raw_score) as bottom,
    count(*) filter (raw_score = best) as at_top
from (select segment, raw_score, max(raw_score) over (partition by segment) as best from {{ rows }})
group by segment
{% endmacro %}

{# What a part must know of the others to rank its own rows: how many come before, and how many later ones tie with its last. #}
{% macro offsets(edges) %}
select e.part, e.segment, e.bottom, e.customers as size,
    coalesce(sum(other.customers) filter (other.part < e.part), 0)::integer as before,
    coalesce(sum(other.at_top) filter (other.part > e.part and other.top = e.bottom), 0)::integer as tied_after
from {{ edges }} e join {{ edges }} other using (segment)
group by e.part, e.segment, e.bottom, e.customers
{% endmacro %}

{# One part's own ranking, moved to its place in the whole segment. #}
{% macro rank_part(rows, part, offsets) %}
select own.* replace (
    rank + before as rank, reached + before + case when raw_score = bottom then tied_after else 0 end as reached
)
from ({{ scoring.rank(rows, "(select segment, size from %s where part = %d)" % (offsets, part)) }}) own
    join (from {{ offsets }} where part = {{ part }}) offsets using (segment)
{% endmacro %}

{% macro with_names(scores, segments) %}
select scores.* rename (customer as customer_id), market, category
from {{ scores }} scores join {{ segments }} using (segment)
{% endmacro %}

{# The files that the views read call the key customer_id. #}
{% macro with_ids(rows) %}
select * rename (customer as customer_id) from {{ rows }}
{% endmacro %}

{# Rows of the warehouse, with the id for their key. #}
{% macro by_id(rows) %}
select own.* replace (customer_id as customer) from {{ rows }} own join _liftdb.customer_numbers using (customer)
{% endmacro %}

{# The outcomes of just the categories in one part of the scores. #}
{% macro outcomes_beside(outcomes, scores, segments) %}
from {{ outcomes }} where category in (select category from {{ segments }} semi join {{ scores }} using (segment))
{% endmacro %}
