{# What follows from a policy. #}

{# The ranked customers, and whether the targeted plan contacts each. If its cut-off is the last that profit and the
   budget allow, those two are the only limits. #}
{% macro targeted(name, ranked) %}
with plan as (
    select cutoff, chosen, fraction = max(fraction) over () as is_last
    from _liftdb.uplift_policies where experiment = {{ name | literal }} and within_budget and coalesce(cutoff > 0, true)
)
select ranked.*, coalesce(is_affordable and cutoff > 0 and (predicted >= cutoff or is_last and predicted > 0), false) as contact
from {{ ranked }} as ranked, plan where chosen
{% endmacro %}

{# Store the `ranked` customers. `contact` is the condition for giving one their arm. #}
{% macro replace(name, ranked, contact) %}
delete from _liftdb.uplift_contacts where experiment = {{ name | literal }};

insert into _liftdb.uplift_contacts by name
select {{ name | literal }} as experiment, customer as customer_id, arm, {{ contact }} as contact, uplift,
    predicted as profit, reached as rank
from {{ ranked }} order by rank
{% endmacro %}

{% macro recommended(name) %}
select policy, arm from _liftdb.uplift_plans where experiment = {{ name | literal }} and recommended
{% endmacro %}

{# PolicyComparison in three rows. Everyone gets the arm that earns most, or as many do as the budget allows. #}
{% macro summary(name) %}
with plans as (
    select *, case Policy when 'Targeted' then 1 when 'No contact' then 3 else 2 end as place
    from PolicyComparison where Experiment = {{ name | literal }}
    qualify row_number() over (partition by place order by Recommended desc, Profit desc, Arm) = 1
)
select ['targeted', 'contact everyone', 'contact no one'][place] as Policy, {{ lib.ratio("Contacts", "Population") }} as Fraction,
    Contacts as Customers, Profit as ExpectedProfit, Low, High, Doubt, Arm, Recommended, Advice, Caveat
from plans, (select Population from TargetingPolicy where Experiment = {{ name | literal }} and Chosen)
order by place
{% endmacro %}
