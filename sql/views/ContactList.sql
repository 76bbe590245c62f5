{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
{% import "lib/suppression.sql" as suppression -%}
create or replace view ContactList as
select experiment as Experiment, customer_id as CustomerId, contact as Contact, case when contact then arm end as Arm,
    uplift as ExpectedUplift, profit as ExpectedProfit, rank as Rank, doubt as Doubt
from _liftdb.uplift_contacts left join {{ uplift.doubts }} using (experiment)
where not {{ suppression.shown("customer_id", score_set.session) }};

{{ lib.comments("ContactList", "One row per experiment with a policy and scored customer who is not suppressed: their best arm, or none.", {
    "Experiment": "The experiment's name.",
    "CustomerId": "The customer, as in UpliftScores.",
    "Contact": "Whether the policy contacts them.",
    "Arm": "The arm to give them. NULL means leave them alone.",
    "ExpectedUplift": "The predicted uplift of their best arm, whether or not they get it.",
    "ExpectedProfit": "That uplift's value, less the cost of the contact.",
    "Rank": "1 is the highest ExpectedProfit. Ties break by CustomerId.",
    "Doubt": shared.doubt,
}) }}
