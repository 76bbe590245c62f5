{# How many candidates each category had in earlier periods, and how many of them converted, from the purchases alone.
   A set of periods is a number whose bit k stands for the period that began k periods before the cut-off. #}
{% set last_bit = 61 %}

{# How many periods before the cut-off's a day is. #}
{% macro periods_ago(day, cutoff, every) -%}
{% if every == "week" %}({{ cutoff | literal }} - ({{ day }}) + 6) // 7
{%- else %}datediff('{{ every }}', {{ day }}, {{ cutoff | literal }}){% endif %}
{%- endmacro %}

{# The periods that began after a day. #}
{% macro after(day, cutoff, every) -%}
((1::bigint << least(greatest({{ periods_ago(day, cutoff, every) }}, 0), {{ last_bit + 1 }})) - 1)
{%- endmacro %}

{# The periods that began after a purchase, by at most so many days. #}
{% macro soon_after(days, cutoff, every) -%}
{{ after("day", cutoff, every) }} - {{ after("day + " ~ [days, 100000] | min, cutoff, every) }}
{%- endmacro %}

{# What a pair's purchases add up to: the periods that hold one, and those that the setup's limits in days reach. #}
{% macro of_purchases(cutoff, setup) -%}
bit_or(1::bigint << least({{ periods_ago("day", cutoff, setup.every) }}, {{ last_bit + 1 }})) as periods_bought
{%- if setup.audience == "lapsed" or setup.definition.audience(setup) %},
        bit_or({{ soon_after(setup.lapsed_days, cutoff, setup.every) }}) as periods_recent{% endif %}
{%- if setup.active_days %},
        bit_or({{ soon_after(setup.active_days, cutoff, setup.every) }}) as periods_active{% endif %}
{%- endmacro %}

{# One row per customer, with the periods in which they were scored. #}
{% macro scored_customers(customers, cutoff, setup) -%}
select customer_id,
    {{ "periods_active" if setup.active_days else after(cutoff | literal ~ " - first_age", cutoff, setup.every) }} as scored
from {{ customers }}
{%- endmacro %}

{# One row per pair. `listed` are the periods in which it was a candidate, as `candidates` in transactions.sql has them. #}
{% macro scored_pairs(pairs, customers, categories, cutoff, setup) -%}
select *, scored & {{ setup.definition.past_audience or {"all": "-1", "new": "~known", "lapsed": "known & ~periods_recent"}[setup.audience] }} as listed
from (
    select *, {{ after(cutoff | literal ~ " - first_age", cutoff, setup.every) }} as known
    from {{ pairs }} join ({{ scored_customers(customers, cutoff, setup) }}) using (customer_id)
    where category in (select unnest({{ categories | literal }}::varchar[]))
)
{%- endmacro %}

{# How many rows have each of the bits. Those that are `alike` are counted first, since few sets are common. #}
{% macro each_bit(set, bits, sign="") -%}
[{% for bit in bits %}{{ sign }}sum(alike * (({{ set }}) >> {{ bit }} & 1))::bigint, {% endfor %}]::bigint[]
{%- endmacro %}

{# One part's sums, as lists by period. Those who never bought a category have no pair, so where they are candidates,
   a row with no category counts everyone, and each category takes out its pairs that were not. `weeks` counts the weeks with a
   purchase in the last period, and `later_weeks` those in its later half. #}
{% macro summed(pairs, customers, categories, cutoff, setup, bits, weeks) %}
{% set has_everyone = setup.audience != "lapsed" and not setup.definition.past_audience %}
{% set differing = "listed" if not has_everyone else "scored & ~listed" if setup.audience == "new" else "0" %}
select category, bit_or(known) as known, sum(weeks)::bigint as weeks, sum(later_weeks)::bigint as later_weeks,
    {{ each_bit("bought", bits) }} as buyers, {{ each_bit("differing", bits, "-" if has_everyone else "") }} as customers
from (
    select category, listed & periods_bought as bought, ({{ differing }})::bigint as differing, count(*) as alike, bit_or(known) as known,
        sum(bit_count(weeks & {{ 2 ** weeks - 1 }})) as weeks, sum(bit_count(weeks & {{ 2 ** (weeks // 2) - 1 }})) as later_weeks
    from ({{ scored_pairs(pairs, customers, categories, cutoff, setup) }})
    group by category, bought, differing
)
group by category
{% if has_everyone -%}
union all by name
select {{ each_bit("scored", bits) }} as customers
from (select scored, count(*) as alike from ({{ scored_customers(customers, cutoff, setup) }}) group by scored)
{%- endif %}
{% endmacro %}

{# One part's spend by category and period, and the sum of its buyers' squares. #}
{% macro spent(purchases, pairs, customers, categories, cutoff, setup) %}
with buyers as (
    select customer_id, category, {{ periods_ago("day", cutoff, setup.every) }} as bit, sum(amount::decimal(38, 6))::double as spend
    from {{ purchases }} where bit between 1 and {{ last_bit }} group by all
)
select category, bit, sum(buyers.spend::decimal(38, 6)) as spend, sum((buyers.spend * buyers.spend)::decimal(38, 6)) as squares
from buyers join ({{ scored_pairs(pairs, customers, categories, cutoff, setup) }}) using (customer_id, category)
where listed >> bit & 1 = 1
group by category, bit
{% endmacro %}

{# One row per period and category that anyone had bought before it. #}
{% macro by_period(summed, spent, periods, bits, target) %}
with cells as (
    select category, known, weeks, later_weeks, unnest(buyers) as buyers, unnest(customers) as customers,
        unnest({{ bits | literal }}::integer[]) as bit, unnest({{ periods | map(attribute="first_day") | list | literal }}::date[]) as period
    from {{ summed }}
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
left join (select category, bit, sum(spend) as spend, sum(squares) as squares from {{ spent }} group by all) using (category, bit)
{%- endif %}
{% endmacro %}
