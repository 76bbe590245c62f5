{#- What the model expected of a past period and what happened, by category and quarter-step of the log-odds. -#}
{% from "lib/scores.sql" import label %}
select category, round(4 * ln(greatest(probability, 1e-6) / greatest(1 - probability, 1e-6))) as step, count(*) as customers,
    sum((1e6 * probability)::bigint) / 1e6 as expected, count(*) filter ({{ label(target) }} = 1) as conversions
    {%- if target.is_amount %},
    sum(raw_score::decimal(38, 6))::double as expected_spend, coalesce(sum(o.spend::decimal(38, 6)), 0)::double as spend,
    coalesce(sum((o.spend * o.spend)::decimal(38, 6)), 0)::double as squares
    {%- endif %}
from {{ scores }} left join {{ outcomes }} o using (category, customer_id)
where probability is not null
group by category, step
