{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view ContactList as
select experiment as Experiment, customer_id as CustomerId, contact as Contact, case when contact then arm end as Arm,
    uplift as ExpectedUplift, profit as ExpectedProfit, rank as Rank, doubt as Doubt,
    caveat as Caveat
from _liftdb.uplift_contacts left join {{ uplift.doubts }} using (experiment)
where {{ uplift.may_be_contacted(score_set.session) }};

{{ lib.comments("ContactList", "One row per experiment with a policy and scored customer who is neither suppressed nor in the control group: the arm that the recommended plan gives them, or none.", {
    "Experiment": "The experiment's name.",
    "CustomerId": "The customer, as in UpliftScores.",
    "Contact": "Whether the recommended plan contacts them.",
    "Arm": "The arm to give them. NULL means leave them alone.",
    "ExpectedUplift": "The predicted uplift of the arm that the plan would give them, whether or not they get it.",
    "ExpectedProfit": "A prediction: that uplift's value, less the contact's cost. For the measured total, see PolicyComparison.",
    "Rank": "1 is the highest ExpectedProfit, those whom the budget pays for coming first. Ties break by CustomerId.",
    "Doubt": shared.doubt,
    "Caveat": shared.caveat,
}) }}
