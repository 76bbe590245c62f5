{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view PolicyComparison as
select experiment as Experiment, policy as Policy, arm as Arm, contacts as Contacts, profit as Profit, low as Low,
    high as High, recommended as Recommended, cost as Cost, plan as Plan, basis as Basis, advice as Advice,
    allowance as Allowance, doubt as Doubt, caveat as Caveat
from _liftdb.uplift_plans left join {{ uplift.doubts }} using (experiment);

{{ lib.comments("PolicyComparison", "One row per experiment and plan, all valued in one way: which should we follow?", {
    "Experiment": "The experiment's name.",
    "Policy": "No contact, Everyone, Random (one arm for as many as the budget allows, valued as if at random) or Targeted.",
    "Arm": "The arm that the plan sends. NULL where it varies, or where nothing is sent.",
    "Contacts": "How many customers the plan contacts.",
    "Profit": "What the plan earns beyond contacting no one, after its Cost and any Allowance.",
    "Low": "The lower end of Profit's 95% interval. NULL where Basis says that Profit is a prediction.",
    "High": "Its upper end.",
    "Recommended": "Whether ContactList follows this plan: the best simple one, unless the evidence favours targeting.",
    "Cost": "What its contacts cost.",
    "Plan": "The plan's name in plain words.",
    "Basis": "Which rows the figures rest on, and how many customers they are for.",
    "Advice": "The recommendation in plain words, on the recommended row.",
    "Allowance": "What was taken off the recommended plan's Profit because it was picked from near equals. Otherwise 0.",
    "Doubt": shared.doubt,
    "Caveat": shared.caveat,
}) }}
