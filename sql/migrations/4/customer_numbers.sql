-- Scores, outcomes and features know a customer by number, and features know a category by number.
create table _liftdb.customer_numbers (
    customer integer not null, customer_id varchar not null, digest uinteger,
    is_suppressed boolean, in_control_group boolean
);
create table _liftdb.category_numbers (category_number integer not null, category varchar not null);
create schema _liftdb_sales;

{% set with_ids = ["scores", "outcomes", "customers", "customer_features", "pair_features"] %}
insert into _liftdb.customer_numbers
select row_number() over (order by customer_id), customer_id, md5_number_lower('customer:' || customer_id) >> 32,
    false, false
from (
    {% for tables in sets %}{% for table in with_ids -%}
    select distinct customer_id from {{ tables }}.{{ table }} union
    {% endfor %}{% endfor -%}
    select null
)
where customer_id is not null
order by customer_id;

insert into _liftdb.category_numbers
select row_number() over (order by category), category
from (
    {% for tables in sets -%}
    select distinct category from {{ tables }}.pair_features union
    select category from {{ tables }}.category_features union
    {% endfor -%}
    select null
)
where category is not null;

{% for tables in sets %}
alter table {{ tables }}.score_periods add column checked_stamp bigint;

create or replace table {{ tables }}.scores as
select period, segment, customer, raw_score, probability, rank, reached, lift_score, lift_floor, past_purchases,
    last_purchase
from {{ tables }}.scores join _liftdb.customer_numbers using (customer_id)
order by period, segment, rank;

create or replace table {{ tables }}.outcomes as
select period, category, customer, outcome, spend
from {{ tables }}.outcomes join _liftdb.customer_numbers using (customer_id)
order by period, category, customer;

-- A table may have had no column but the id, and DuckDB cannot select all the other columns of that.
{% for table in ["customers", "customer_features"] -%}
create or replace table {{ tables }}.{{ table }} as
select customer, own.* exclude (customer_id)
from (select *, 0 as one_more from {{ tables }}.{{ table }}) own join _liftdb.customer_numbers using (customer_id);
alter table {{ tables }}.{{ table }} drop column one_more;
{% endfor %}
create or replace table {{ tables }}.pair_features as
select customer, category_number, own.* exclude (customer_id, category)
from {{ tables }}.pair_features own
    join _liftdb.customer_numbers using (customer_id) left join _liftdb.category_numbers using (category);

create or replace table {{ tables }}.category_features as
select own.*, category_number from {{ tables }}.category_features own join _liftdb.category_numbers using (category);
{% endfor %}
