{#- One row per segment and band of percentiles or of Probability: what was predicted there, and what happened. -#}
{% for kind, width in [("percentile", 5), ("probability", 5), ("probability", 10)] -%}
select market, category, '{{ kind }}' as kind, {{ width }} as width, {{ kind }}_band // {{ width }} * {{ width }} as low,
    sum(customers)::bigint as customers, sum(conversions)::bigint as conversions,
    sum(probability_millionths) / 1e6 / sum(customers) as predicted, sum(conversions) / sum(customers) as actual,
    sum(total) / sum(customers) * {{ lib.ratio("sum(sum(customers)) over segment", "sum(sum(total)) over segment") }} as lift
from {{ tallies }}
where {{ "probability_millionths" if kind == "probability" else "true" }} is not null
group by market, category, low
window segment as (partition by market, category)
{{ "union all" if not loop.last }}
{% endfor -%}
order by kind, width, market, category, low
