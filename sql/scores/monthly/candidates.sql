create or replace temp view _liftdb_candidates as
select customer_id, market, category, null::integer as past_purchases, null::date as last_purchase, inputs
from _liftdb_monthly
where month = {{ cutoff | literal }} {% if setup.only %}and list_contains({{ setup.only | literal }}, category){% endif %};
