{# How far a model has been off, for foreseeing how far it will be. #}
{% from "lib/scores.sql" import among, label %}

{% macro log_odds(events, customers) %}ln(({{ events }} + 1) / ({{ customers }} - {{ events }} + 1)){% endmacro %}

{# What the model expected of a past period and what happened, by category and quarter-step of the log-odds. #}
{% macro steps(scores, outcomes, target) %}
select category, round(4 * ln(greatest(probability, 1e-6) / greatest(1 - probability, 1e-6))) as step, count(*) as customers,
    sum((1e6 * probability)::bigint) / 1e6 as expected, count(*) filter ({{ label(target) }} = 1) as conversions
    {%- if target.is_amount %},
    sum(raw_score::decimal(38, 6))::double as expected_spend, coalesce(sum(o.spend::decimal(38, 6)), 0)::double as spend,
    coalesce(sum((o.spend * o.spend)::decimal(38, 6)), 0)::double as squares
    {%- endif %}
from {{ scores }} left join {{ outcomes }} o using (category, customer_id)
where probability is not null
group by category, step
{% endmacro %}

{# One row per checked period and category: its miss in the log-odds, and the variance of its count. #}
{% macro misses(tables, periods) %}
with checked as (
    select period, category, sum(h.customers) as customers, sum(h.conversions) as actual, min(season_odds) as season_odds,
        sum(expected * h.customers / size) as expected, sum(variance * h.customers / size) + 1 as variance
    from {{ tables }}.segment_health h join {{ tables }}.segments using (period, market, category)
    where {{ among(periods) }} and expected is not null
    group by period, category
)
select period, category, season_odds, variance,
    round(({{ log_odds("actual", "customers") }} - {{ log_odds("expected", "customers") }})
        * (expected + 1) * (customers - expected + 1) / (customers + 2) / variance, 9) as miss
from checked
{% endmacro %}

{# Each category's miss in these periods had no season been foreseen, with its variance. #}
{% macro recent_misses(tables, periods) %}
select round(avg(miss + ln(season_odds)), 9), round(1 / sum(variance), 9) from ({{ misses(tables, periods) }}) group by category order by category
{% endmacro %}
