{# What follows from a policy. #}

{# Store the `ranked` customers, and whether the `plan`, if there is one, gives each their offer. #}
{% macro replace(name, ranked, plan) %}
delete from _liftdb.uplift_contacts where experiment = {{ name | literal }};

insert into _liftdb.uplift_contacts by name
select {{ name | literal }} as experiment, customer as customer_id, offer as arm,
    {{ "customer in (select customer from %s)" % plan if plan else "false" }} as contact, uplift, gain as profit, reached as rank
from {{ ranked }} order by rank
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

{# The experiments whose policy has been applied to scored customers. #}
{% macro with_policy() %}
select distinct experiment from _liftdb.uplift_contacts order by experiment
{% endmacro %}
