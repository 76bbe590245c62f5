{# What follows from a policy. #}
{% import "lib/uplift.sql" as uplift %}

{# Apply the chosen cut-off to the scored customers. #}
{% macro replace(name, terms) %}
delete from _liftdb.uplift_contacts where experiment = {{ name | literal }};

insert into _liftdb.uplift_contacts by name
with best as (
    select customer_id, arm, uplift, {{ terms.value | literal }} * uplift - {{ terms.cost | literal }} as profit
    from _liftdb.uplift_scores where experiment = {{ name | literal }}
    qualify row_number() over (partition by customer_id order by profit desc, arm) = 1
),
ranked as (
    select *, row_number() over (order by profit desc, customer_id) as rank from best
)
select experiment, customer_id, arm,
    -- If every held-out row was worth contacting, the only cut-off is profit itself.
    coalesce(case when fraction = 1 then ranked.profit > 0 else ranked.profit >= cutoff end, false)
        and coalesce(rank <= {{ uplift.contacts(terms.budget | literal, terms.cost | literal) }}, true) as contact,
    uplift, ranked.profit, rank
from ranked, _liftdb.uplift_policies where experiment = {{ name | literal }} and chosen
order by rank
{% endmacro %}

{% macro summary(name) %}
select Policy, Fraction, Customers, ExpectedProfit, Low, High, Doubt
from (values (1, 'targeted'), (2, 'contact everyone'), (3, 'contact no one')) as policies(place, Policy)
join TargetingPolicy on case place when 1 then Chosen when 2 then Fraction = 1 else Fraction = 0 end
where Experiment = {{ name | literal }}
order by place
{% endmacro %}
