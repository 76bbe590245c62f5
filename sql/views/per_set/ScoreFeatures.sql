{% from "lib/scores.sql" import month_of, about %}
{% from "lib/features.sql" import features, every_pair %}
{% set meanings = dict(about, CustomerId="The customer, as text.", SeasonOdds="What the season multiplies the odds of converting by.") %}
{% set tables = score_set.tables %}
create or replace view ScoreFeatures as
select {{ month_of("k.period", score_set) }}, n.customer_id as CustomerId, c.market as Market,
    k.category as CategoryCode
    {%- for name, (expression, meaning) in dict(features, **score_set.target.features).items() %},
    ({{ expression }})::float as {{ name }}{{ meanings.update({name: meaning}) or "" }}
    {%- endfor %},
    k.period as Period, s.season_odds as SeasonOdds
from {{ every_pair(tables ~ ".customer_features", tables ~ ".category_features", tables ~ ".pair_features") }}
    join _liftdb.customer_numbers n on n.customer = c.customer
    left join {{ tables }}.segments s on s.period = k.period and s.market = k.market and s.category = k.category;

{{ lib.comments("ScoreFeatures", "One row per customer and category: what the current period's model read.", meanings) }}
