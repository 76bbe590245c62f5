{% set rows %}(
    from _liftdb_monthly
    where month = {{ cutoff | literal }} {% if setup.only %}and list_contains({{ setup.only | literal }}, category){% endif %}
){% endset %}
{% include "scores/segments.sql" %}

create or replace temp view _liftdb_candidates as
select segment, customer_id, category, null::integer as past_purchases, null::date as last_purchase, inputs
from {{ rows }} join _scratch.segments using (market, category);
