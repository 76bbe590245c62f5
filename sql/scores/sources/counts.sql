{# How many candidates each category had in earlier periods, and how many of them converted, from the purchases alone.
   The sets of periods are those of lib/periods.sql. #}
{% from "lib/periods.sql" import after, ago, last_bit %}

{# One row per day before the cut-off, by its age, with the periods that began after it. #}
{% macro ages(days, cutoff, every) %}
select ({{ cutoff | literal }} - day)::integer as first_age, {{ after("day", cutoff, every) }} as known
from {{ days }} where day < {{ cutoff | literal }}
{% endmacro %}

{# One row per customer, with the periods in which they were scored, and the first one after their first purchase. #}
{% macro scored_customers(customers, ages, setup) -%}
select customer, {{ "periods_active" if setup.active_days else "known" }} as scored, xor(known, known >> 1) as debut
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
   a row with no category counts everyone, and each category takes out its pairs that were not. `weeks` counts the
   weeks with a purchase in the last period, and `later_weeks` those in its later half. #}
{% macro summed(pairs, customers, categories, ages, setup, bits, weeks) %}
{% set has_everyone = setup.audience != "lapsed" and not setup.definition.past_audience %}
{% set differing = "listed" if not has_everyone else "scored & ~listed" if setup.audience == "new" else "0" %}
{% set sign = "-" if has_everyone else "" %}
select category_number, bit_or(known) as known, max(first_age) as first_age,
    sum(weeks)::bigint as weeks, sum(later_weeks)::bigint as later_weeks,
    {{ each_bit("bought", bits) }} as buyers, {{ each_bit("new_bought", bits) }} as new_buyers,
    {{ each_bit("differing", bits, sign) }} as customers, {{ each_bit("new_differing", bits, sign) }} as newcomers
from (
    select category_number, listed & periods_bought as bought, listed & periods_bought & debut as new_bought,
        ({{ differing }})::bigint as differing, ({{ differing }})::bigint & debut as new_differing,
        count(*) as alike, bit_or(known) as known, max(first_age) as first_age,
        sum(bit_count(weeks & {{ 2 ** weeks - 1 }})) as weeks,
        sum(bit_count(weeks & {{ 2 ** (weeks // 2) - 1 }})) as later_weeks
    from ({{ scored_pairs(pairs, customers, categories, ages, setup) }})
    group by category_number, bought, new_bought, differing, new_differing
)
group by category_number
{% if has_everyone -%}
union all by name
select {{ each_bit("scored", bits) }} as customers, {{ each_bit("scored & debut", bits) }} as newcomers
from (select scored, debut, count(*) as alike from ({{ scored_customers(customers, ages, setup) }}) group by all)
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

{# One row per period and category that anyone had bought before it. A category that began in the last period has a row
   for that period, as if its buyers had come at the same pace on the days before it began. That row's log-odds have a
   variance, `doubt`, since a category's first days say little of its later ones. #}
{% macro by_period(summed, spent, codes, periods, bits, target, last_days) %}
{% set least_doubt, doubt_of_missing_days = 0.4, 0.6 %}
with cells as (
    select category, known, first_age, weeks, later_weeks,
        {% for name in ["buyers", "new_buyers", "customers", "newcomers"] %}unnest({{ name }}) as {{ name }},
            {% endfor %}
        unnest({{ bits | literal }}::integer[]) as bit,
        unnest({{ periods | map(attribute="first_day") | list | literal }}::date[]) as period
    from {{ summed }} left join {{ codes }} using (category_number)
),
everyone as (
    select bit, sum(customers) as customers, sum(newcomers) as newcomers from cells where category is null group by bit
),
categories as (
    select period, bit, category, coalesce(sum(cells.customers), 0) + coalesce(min(everyone.customers), 0) as customers,
        coalesce(sum(cells.newcomers), 0) + coalesce(min(everyone.newcomers), 0) as newcomers,
        sum(buyers) as buyers, sum(new_buyers) as new_buyers,
        bit_or(known) >> bit & 1 = 0 as is_first, least(max(first_age) / {{ last_days }}, 1) as days_share,
        sum(weeks) filter (bit = 1) as weeks, sum(later_weeks) filter (bit = 1) as later_weeks
    from cells left join everyone using (bit) where category is not null
    group by period, bit, category having not is_first or bit = 1
),
counts as (
    select period, bit, category, customers, newcomers, new_buyers,
        case when is_first then customers * (1 - pow(1 - buyers / nullif(customers, 0), 1 / days_share))
            else buyers end as buyers,
        case when is_first then {{ least_doubt }} ** 2 + ({{ doubt_of_missing_days }} * (1 - days_share)) ** 2 end
            as doubt,
        case when not is_first then weeks end as weeks, case when not is_first then later_weeks end as later_weeks
    from categories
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
