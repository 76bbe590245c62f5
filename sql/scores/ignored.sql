{# What the transactions hold besides the columns that a setup reads. #}
{% from "lib/reading.sql" import kept %}

{% macro distinct_values(rows, setup, columns) %}
select {% for column in columns %}approx_count_distinct({{ column | ident }}), {% endfor %}
from {{ kept(rows, setup) }}
{% endmacro %}

{% macro shares(rows, setup, column) %}
{% set longest = 40 %}
select left(cell::varchar, {{ longest }}), count(*) / sum(count(*)) over () as share
from (select {{ column | ident }} as cell from {{ kept(rows, setup) }})
group by cell
order by share desc, cell
{% endmacro %}

{# An order is one customer's rows of one moment. This gives the orders with several lines, those with one amount on
   them all, and the chance that any two lines have the same amount. #}
{% macro repeated_amounts(rows, setup) %}
{% set most_rows = 1000000 %}
with _liftdb_lines as (
    select {{ setup.customer | ident }} as customer, {{ setup.date_value }} as moment, {{ setup.amount_value }}::double as amount
    from {{ kept(rows, setup) }}
    limit {{ most_rows }}
),
sold as (from _liftdb_lines where amount > 0 and customer is not null),
orders as (select min(amount) = max(amount) as repeats from sold group by customer, moment having count(*) > 1),
prices as (select count(*) / sum(count(*)) over () as share from sold group by amount)
select count(*), count(*) filter (repeats), (select sum(share * share) from prices)
from orders
{% endmacro %}
