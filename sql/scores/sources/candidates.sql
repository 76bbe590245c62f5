{# What every source does with its candidates. #}

{# Number the period's segments, a category's together. #}
{% macro segments(rows) %}
select (row_number() over (order by category, market))::integer as segment, market, category
from (select distinct market, category from {{ rows }})
{% endmacro %}

{% macro sizes(candidates) %}
select category, count(*) as size from {{ candidates }} group by category
{% endmacro %}

{# How many customers, markets and categories there are. #}
{% macro extent(rows) %}
select count(distinct customer_id), count(distinct market), count(distinct category) from {{ rows }}
{% endmacro %}

{% macro inputs(candidates) %}
select inputs.* from {{ candidates }}
{% endmacro %}

{# Every category in the user's table. `value` is the SQL of a row's. #}
{% macro categories(rows, value) %}
select distinct {{ lib.text(value) if value else "'all'" }} as found from {{ rows }} order by found
{% endmacro %}

{% macro of_categories(rows, categories) %}
from {{ rows }} where category between {{ categories[0] | literal }} and {{ categories[-1] | literal }}
{% endmacro %}
