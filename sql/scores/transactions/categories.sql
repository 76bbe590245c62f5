-- One row per market and category to score. A market's rates lean on all markets' with the weight of 50 customers.
create or replace table _scratch.category_features as
with {% for name, keys in {"segments": ["market", "category"], "markets": ["market"], "categories": ["category"], "shop": []}.items() -%}
{{ name }} as (
    select {% for key in keys %}{{ key }}, {% endfor %}
        {%- for total in ["customers", "buyers", "buyers_28", "buyers_91", "earlier", "again", "weeks", "recent_weeks", "fast", "slow"] %}
        sum({{ total }})::double as {{ total }}{{ "," if not loop.last }}
        {%- endfor %}
    from _scratch.totals group by all
){{ "," if not loop.last }}
{% endfor -%}
select market, category, {{ cutoff | literal }} as month, {{ history_days | literal }} as history_days,
    {% for days in [28, 91] -%}
    ((coalesce(s.buyers_{{ days }}, 0) + 50 * c.buyers_{{ days }} / shop.customers) / (m.customers + 50))::float as rate_{{ days }},
    {% endfor -%}
    {{ lib.ratio("coalesce(s.recent_weeks, 0) + 50 * c.recent_weeks / shop.customers",
                 "m.recent_weeks + 50 * shop.recent_weeks / shop.customers") }}::float as share,
    ((c.again + 1) / (c.earlier + 5))::float as repeat_rate,
    {{ lib.ratio("c.fast * shop.slow", "c.slow * shop.fast") }}::float as trend,
    {{ lib.ratio("c.weeks * shop.buyers", "c.buyers * shop.weeks") }}::float as loyalty
from markets m cross join categories c cross join shop left join segments s using (market, category)
where category is not null {% if setup.only %}and list_contains({{ setup.only | literal }}, category){% endif %};
