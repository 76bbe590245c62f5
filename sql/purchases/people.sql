{# The user's customer table. #}

{# The columns that scoring reads, renamed and cast once. #}
{% macro read(rows, setup) %}
select {{ lib.text(setup.customers_id | ident) }} as customer_id,
    {{ lib.text(setup.market | ident) if setup.market_in_customers else "null::varchar" }} as market
from {{ rows }} r
where {{ lib.text(setup.customers_id | ident) }} is not null
{% endmacro %}

{# A customer who has several rows. #}
{% macro repeated(people) %}
select customer, count(*) as times from {{ people }} group by customer having count(*) > 1 order by customer limit 1
{% endmacro %}

{% macro among(people, customers) %}
from {{ people }} semi join {{ customers }} using (customer)
{% endmacro %}

{% macro matched(buyers, people) %}
select count(*) as buyers, count(*) filter (customer in (select customer from {{ people }})) as matched
from {{ buyers }}
{% endmacro %}

{# The columns to show in CustomerScores. #}
{% macro shown(rows, id, columns) %}
select {{ lib.text(id | ident) }} as customer_id {%- for column in columns %}, r.{{ column | ident }} as c{{ loop.index }}{% endfor %}
from {{ rows }} r
{% endmacro %}
