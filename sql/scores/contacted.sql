{# What the mail added to a period's outcomes. #}
{% from "purchases/contacts.sql" import contacts %}

{% macro has_any(period) %}
select exists (from ({{ contacts(period.first_day, period.last_day) }}))
{% endmacro %}

{# The share of buyers who would not have bought, if their chance is `chance` and a contact multiplies their rate. #}
{% macro added(multiple) %}1 - chance / (1 - pow(1 - chance, {{ multiple }})){% endmacro %}

{# The rows with `who` and `what`: the id and the code that their customer and category have today. #}
{% macro named_today(rows, follows_merges) -%}
(
    select r.*, coalesce(i.survivor, r.customer_id) as who, coalesce(c.survivor, r.category) as what
    from {{ rows }} r
        left join (from _liftdb.merged_ids where {{ follows_merges | literal }}) i on i.customer_id = r.customer_id
        left join (from _liftdb.merged_codes where {{ follows_merges | literal }}) c on c.category = r.category
)
{%- endmacro %}

{# One row per customer and category that a list reached in the period, under the names that they were scored by. Each
   list multiplies the rate of buying on its own days, so the period is cut into spans at the days on which one of the
   customer's lists starts or stops. A customer who was not scored is taken to buy seldom. A list whose effect is
   unknown adds nothing. #}
{% macro credits(period, categories, target, follows_merges) %}
{% set first, last, least_multiple = period.first_day | literal, period.last_day | literal, 0.2 %}
with scores as (
    select CustomerId as customer_id, CategoryCode as category, Market as market,
        {{ "Probability" if target.if_bought else "1 - Probability" }} as chance
    from ScoreHistory where Period = {{ first }}
),
lists as (from {{ named_today("(" ~ contacts(period.first_day, period.last_day) ~ ")", follows_merges) }}),
reached as (
    from lists where what is not null
    union all by name
    select lists.* replace (every.category as what)
    from lists, (select distinct category from {{ categories }}) every where lists.what is null
),
changes as (
    select who, what, log_ratio, log_ratio_error, unnest([1, -1]) as sign,
        unnest([greatest(first_day, {{ first }}), least(last_day, {{ last }}) + 1]) as day
    from reached
),
spans as (
    select who, what, log_ratio is null as is_unmeasured, (lead(day) over so_far - day) / {{ period.days }} as share,
        sum(sign * log_ratio) over so_far as log_multiple,
        sum(sign * (log_ratio + log_ratio_error)) over so_far as log_higher
    from changes window so_far as (partition by who, what order by day)
),
summed as (
    select who, what, bool_or(is_unmeasured) as is_unmeasured
        {%- for name in ("multiple", "higher") %},
        greatest(1 + round(coalesce(sum(share * (exp(log_{{ name }}) - 1)), 0), 9), {{ least_multiple }}) as {{ name }}
        {%- endfor %}
    from spans group by who, what
),
scored as (
    select summed.*, coalesce(customer_id, who) as customer_id, coalesce(category, what) as category, market,
        greatest(coalesce(chance, 0), 1e-4) as chance
    from summed left join {{ named_today("scores", follows_merges) }} using (who, what)
)
select customer_id, category, market, is_unmeasured, round({{ added("multiple") }}, 6) as added,
    1 - 1 / multiple as spend_share, round({{ added("higher") }} - added, 6) as added_error
from scored
{% endmacro %}

{# An outcome that is unknown gets no credit. A customer whose ids were merged may have several, and gets the most. #}
{% macro credited(outcomes, credits) %}
{% if credits -%}
select o.*, added, round(spend * spend_share, 6) as added_spend, added_error
from {{ outcomes }} o
    left join (
        select customer, category, max(added) as added, max(spend_share) as spend_share, max(added_error) as added_error
        from {{ credits }} group by customer, category
    ) c on c.customer = o.customer and c.category = o.category and o.outcome is not null
{%- else -%}
select *, null::double as added, null::double as added_spend, null::double as added_error from {{ outcomes }}
{%- endif %}
{% endmacro %}

{# One row per segment, with the scored customers whom a list reached. #}
{% macro by_segment(contacts) %}
{% if contacts -%}
select market, category, count(*) as contacted, count(*) filter (is_unmeasured) as unmeasured
from {{ contacts }} group by market, category
{%- else -%}
select '' as market, '' as category, 0 as contacted, 0 as unmeasured where false
{%- endif %}
{% endmacro %}
