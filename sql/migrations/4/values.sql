-- Each customer's value, and its checks. They fill from the next refresh on.
{% for tables in sets %}
create table {{ tables }}.customer_values (
    period date, customer integer, tenth utinyint, first_purchase date,
    past_spend double, expected_spend double, return_chance double
);
create table {{ tables }}.value_months (
    period date, tenth utinyint, month integer, first_day date, last_day date, share double,
    stamp bigint, customers bigint, expected double, actual double, squares double, turnover double
);
{% endfor %}
