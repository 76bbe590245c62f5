{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view TargetingPolicy as
select experiment as Experiment, cutoff as Cutoff, fraction as Fraction, round(fraction * population)::bigint as Customers,
    profit * population as ExpectedProfit, low * population as Low, high * population as High, chosen as Chosen,
    within_budget as WithinBudget, population as Population, value as Value, cost as Cost, budget as Budget,
    doubt as Doubt,
    caveat as Caveat
from _liftdb.uplift_policies left join {{ uplift.doubts }} using (experiment);

{{ lib.comments("TargetingPolicy", "One row per experiment and cut-off, valued on held-out rows.", {
    "Experiment": "The experiment's name.",
    "Cutoff": "Customers whose predicted profit is this or more get their best arm. NULL contacts no one.",
    "Fraction": "The share of customers contacted: 0 is no one and 1 is everyone.",
    "Customers": "That share of Population.",
    "ExpectedProfit": "What contacting them earns beyond contacting no one, for the whole Population. It shows the curve's shape: quote PolicyComparison's Profit.",
    "Low": "The lower end of ExpectedProfit's 95% interval.",
    "High": "Its upper end.",
    "Chosen": "Whether the training rows chose this cut-off. It is PolicyComparison's Targeted plan.",
    "WithinBudget": "Whether the budget pays for this many contacts.",
    "Population": "The number of scored customers who may be contacted or, if none are scored, of the experiment's.",
    "Value": "The worth of one unit of the outcome. NULL if each customer has their own.",
    "Cost": "The cost of one contact. NULL if the arms' differ.",
    "Budget": "The most to spend on contacts. NULL is no limit.",
    "Doubt": shared.doubt,
    "Caveat": shared.caveat,
}) }}
