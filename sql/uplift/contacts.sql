{#- Apply the chosen cut-off to the scored customers. -#}
{% import "lib/uplift.sql" as uplift -%}
delete from _liftdb.uplift_contacts where experiment = {{ name | literal }};

insert into _liftdb.uplift_contacts
with best as (
    select customer_id, arm, uplift, {{ value | literal }} * uplift - {{ cost | literal }} as profit
    from _liftdb.uplift_scores where experiment = {{ name | literal }}
    qualify row_number() over (partition by customer_id order by profit desc, arm) = 1
),
ranked as (
    select *, row_number() over (order by profit desc, customer_id) as rank from best
)
select experiment, customer_id, arm,
    -- If every held-out row was worth contacting, the only cut-off is profit itself.
    coalesce(if(fraction = 1, ranked.profit > 0, ranked.profit >= cutoff), false) and coalesce(rank <= {{ uplift.contacts(budget | literal, cost | literal) }}, true),
    uplift, ranked.profit, rank
from ranked, _liftdb.uplift_policies where experiment = {{ name | literal }} and chosen
order by rank
