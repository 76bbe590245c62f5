{# How many candidates each category had in earlier periods, and how many of them converted, from the purchases alone.
   The sets of periods are those of lib/periods.sql. #}
{% from "lib/periods.sql" import after, ago, last_bit %}

{# One row per day before the cut-off, by its age, with the periods that began after it. #}
{% macro ages(days, cutoff, every) %}
select ({{ cutoff | literal }} - day)::integer as first_age, {{ after("day", cutoff, every) }} as known
from {{ days }} where day < {{ cutoff | literal }}
{% endmacro %}

{# One row per customer, with the periods in which they were scored. #}
{% macro scored_customers(customers, ages, setup) -%}
select customer, {{ "periods_active" if setup.active_days else "known" }} as scored
from {{ customers }} join {{ ages }} using (first_age)
{%- endmacro %}

{# One row per pair. `listed` are the periods in which it was a candidate, as transactions.sql has them. #}
{% macro scored_pairs(pairs, customers, categories, ages, setup) -%}
{% set audiences = {"all": "-1", "new": "~known", "lapsed": "known & ~periods_recent"} %}
select *, scored & {{ setup.definition.past_audience or audiences[setup.audience] }} as listed
from {{ pairs }}
    join {{ ages }} using (first_age)
    join ({{ scored_customers(customers, ages, setup) }}) using (customer)
    semi join {{ categories }} using (category_number)
{%- endmacro %}

{# How many rows have each of the bits. Those that are `alike` are counted first, since few sets are common. #}
{% macro each_bit(set, bits, sign="") -%}
[{% for bit in bits %}{{ sign }}sum(alike * (({{ set }}) >> {{ bit }} & 1))::bigint, {% endfor %}]::bigint[]
{%- endmacro %}

{# One part's sums, as lists by period. Those who never bought a category have no pair, so where they are candidates,
   a row with no category counts everyone, and each category takes out its pairs that were not. `weeks` counts the weeks with a
   purchase in the last period, and `later_weeks` those in its later half. #}
{% macro summed(pairs, customers, categories, ages, setup, bits, weeks) %}
{% set has_everyone = setup.audience != "lapsed" and not setup.definition.past_audience %}
{% set differing = "listed" if not has_everyone else "scored & ~listed" if setup.audience == "new" else "0" %}
select category_number, bit_or(known) as known, sum(weeks)::bigint as weeks, sum(later_weeks)::bigint as later_weeks,
    {{ each_bit("bought", bits) }} as buyers, {{ each_bit("differing", bits, "-" if has_everyone else "") }} as customers
from (
    select category_number, listed & periods_bought as bought, ({{ differing }})::bigint as differing,
        count(*) as alike, bit_or(known) as known, sum(bit_count(weeks & {{ 2 ** weeks - 1 }})) as weeks,
        sum(bit_count(weeks & {{ 2 ** (weeks // 2) - 1 }})) as later_weeks
    from ({{ scored_pairs(pairs, customers, categories, ages, setup) }})
    group by category_number, bought, differing
)
group by category_number
{% if has_everyone -%}
union all by name
select {{ each_bit("scored", bits) }} as customers
from (select scored, count(*) as alike from ({{ scored_customers(customers, ages, setup) }}) group by scored)
{%- endif %}
{% endmacro %}

{# One part's spend by category and period, and the sum of its buyers' squares. #}
{% macro spent(purchases, pairs, customers, categories, ages, cutoff, setup) %}
with buyers as (
    select customer, category_number, {{ ago("day", cutoff, setup.every) }} as bit,
        sum(amount::decimal(38, 6))::double as spend
    from {{ purchases }} where bit between 1 and {{ last_bit }} group by all
)
select category_number, bit, sum(buyers.spend::decimal(38, 6)) as spend,
    sum((buyers.spend * buyers.spend)::decimal(38, 6)) as squares
from buyers join ({{ scored_pairs(pairs, customers, categories, ages, setup) }}) using (customer, category_number)
where listed >> bit & 1 = 1
group by category_number, bit
{% endmacro %}

{# One row per period and category that anyone had bought before it. #}
{% macro by_period(summed, spent, codes, periods, bits, target) %}
with cells as (
    select category, known, weeks, later_weeks, unnest(buyers) as buyers, unnest(customers) as customers,
        unnest({{ bits | literal }}::integer[]) as bit, unnest({{ periods | map(attribute="first_day") | list | literal }}::date[]) as period
    from {{ summed }} left join {{ codes }} using (category_number)
),
everyone as (select bit, sum(customers) as customers from cells where category is null group by bit),
categories as (
    select period, bit, category, sum(customers) as customers, sum(buyers) as buyers,
        sum(weeks) filter (bit = 1) as weeks, sum(later_weeks) filter (bit = 1) as later_weeks
    from cells where category is not null
    group by period, bit, category having bit_or(known) >> bit & 1 = 1
),
counts as (
    select categories.* replace (coalesce(categories.customers, 0) + coalesce(everyone.customers, 0) as customers)
    from categories left join everyone using (bit)
)
select *, {{ "buyers" if target.if_bought else "customers - buyers" }} as conversions
from counts
{% if spent -%}
left join (
    select category, bit, sum(spend) as spend, sum(squares) as squares
    from {{ spent }} join {{ codes }} using (category_number) group by all
) using (category, bit)
{%- endif %}
{% endmacro %}
