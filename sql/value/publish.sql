{# Value each customer, and store the values. #}

{% macro values(histories, model, months) %}
select customer, digest, first_purchase, past_spend, round(value.spend, 4) as expected_spend,
    round(value.chance, 4) as return_chance
from (select *, _liftdb_value({{ model }}, h, {{ months }}) as value from {{ histories }} h)
{% endmacro %}

{# `shares` has, for each tenth, the share of its value that falls in each month. #}
{% macro save(tables, period, values, shares, months) %}
{% set this = period.first_day | literal %}
insert into {{ tables }}.customer_values by name
select {{ this }} as period, * exclude (digest), ntile(10) over (order by expected_spend desc, digest) as tenth
from {{ values }};

insert into {{ tables }}.value_months by name
select {{ this }} as period, tenth, month, {{ this }} + to_months(month - 1) as first_day,
    ({{ this }} + to_months(month))::date - 1 as last_day, customers,
    string_split({{ shares | join(" ") | literal }}, ' ')[{{ months }} * (tenth - 1) + month]::double as share
from (
    select tenth, count(*) as customers from {{ tables }}.customer_values where period = {{ this }} group by tenth
), (select unnest(range(1, {{ months + 1 }}))::integer as month)
order by tenth, month;
{% endmacro %}

{# The customers who alone hold so much of a period's value that an amount of theirs is probably mistyped. #}
{% macro giants(tables, period) %}
{% set least_share = 0.25 %}
with valued as not materialized (from {{ tables }}.customer_values where period = {{ period.first_day | literal }})
select customer_id, share
from (select customer, expected_spend / (select nullif(sum(expected_spend), 0) from valued) as share from valued)
    join _liftdb.customer_numbers using (customer)
where share > {{ least_share }}
order by share desc
{% endmacro %}
