{% from "lib/scores.sql" import about %}
{% from "lib/features.sql" import features, pairs %}
{% set meanings = dict(about, CustomerId="The customer, as text.") %}
create or replace view ScoreFeatures as
select k.month as Month, c.customer_id as CustomerId, c.market as Market, k.category as CategoryCode
    {%- for name, (expression, meaning) in features.items() %},
    ({{ expression }})::float as {{ name }}{{ meanings.update({name: meaning}) or "" }}
    {%- endfor %}
from {{ pairs("_liftdb") }};

{{ lib.comments("ScoreFeatures", "One row per customer and category: what the current month's model read.", meanings) }}
