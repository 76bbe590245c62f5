-- Experiments may be observational and have several outcomes, and a policy compares plans whose costs may differ.
{% for table in ["amounts", "outcomes", "pairs", "plans", "terms"] -%}
{% include "tables/uplift_%s.sql" % table %}
{% endfor -%}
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
