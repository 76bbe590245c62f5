-- Experiments may be observational and have several outcomes, and a policy compares plans whose costs may differ.
create table _liftdb.uplift_amounts (
    experiment varchar not null, position integer, customer_id varchar, amounts double[] not null
);
create table _liftdb.uplift_outcomes (
    experiment varchar not null, arm varchar not null, outcome varchar not null, treated_mean double,
        control_mean double,
    effect double, low double, high double, p_value double, adjusted_effect double, adjusted_low double,
        adjusted_high double,
    is_amount boolean
);
create table _liftdb.uplift_pairs (
    experiment varchar not null, outcome varchar not null, arm varchar not null, other_arm varchar not null,
    difference double, low double, high double, p_value double
);
create table _liftdb.uplift_plans (
    experiment varchar not null, policy varchar not null, arm varchar, contacts bigint not null, profit double not null,
    low double, high double, recommended boolean not null, cost double not null, allowance double not null,
    plan varchar not null, basis varchar not null, advice varchar
);
create table _liftdb.uplift_terms (
    experiment varchar not null, arm varchar not null, value double, value_column varchar, cost double not null,
        budget double
);

{% for table, columns in {
    "experiments": ["caveat varchar", "amount_columns varchar[]"],
    "uplift_rows": ["expected_with double", "expected_without double", "scoring_uplift double"],
    "uplift_balance": ["unweighted_difference double"],
    "uplift_leaves": ["description varchar"],
}.items() -%}
{% for column in columns -%}
alter table _liftdb.{{ table }} add column {{ column }};
{% endfor -%}
{% endfor %}
alter table _liftdb.uplift_policies alter value drop not null;
alter table _liftdb.uplift_policies alter cost drop not null;

insert into _liftdb.uplift_terms by name
select experiment, arm, value, cost, budget from _liftdb.uplift_policies join _liftdb.uplift_arms using (experiment) where chosen;

insert into _liftdb.uplift_outcomes by name
select experiment, arm, outcome_column as outcome, treated_mean, control_mean, effect, low, high, p_value, is_amount
from _liftdb.uplift_arms join _liftdb.experiments using (experiment);
