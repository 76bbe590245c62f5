{# Signs that a column is not the customers' id. #}

{# The published customers, and those of them that the column holds. #}
{% macro matched(rows, column) %}
select count(*), count(*) filter (id in (select {{ lib.text("r." ~ column | ident) }} from {{ rows }} r))
from (select distinct CustomerId as id from ScoreHistory where Period = (select Period from Status))
{% endmacro %}

{# The ids, those with purchases on several days, and the days that the purchases span. #}
{% macro returning(purchases) %}
select count(*), count(*) filter (last_day > first_day), coalesce(max(last_day) - min(first_day), 0)
from (select min(day) as first_day, max(day) as last_day from {{ purchases }} group by customer)
{% endmacro %}
