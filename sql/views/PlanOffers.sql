{% import "lib/findings.sql" as findings %}
{% from "lib/balance.sql" import doubts %}
create or replace view PlanOffers as
select list as List, offer as Offer, category as CategoryCode, basis as Basis, customers as Customers,
    round(cost * customers, 6) as Cost, expected_gain as ExpectedGain, limited_by as LimitedBy,
    effect as Effect, low as Low, high as High, increase as Increase, gain as Gain, gain_low as GainLow, gain_high as GainHigh,
    held_out as HeldOut, expected_spend as BudgetUsed, loss as ExpectedLoss, budget_price as BudgetPrice,
    d.doubt as Doubt, expected_gain_low as ExpectedGainLow, expected_gain_high as ExpectedGainHigh,
    learning_cost as LearningCost,
    case when d.doubt is not null then 'in doubt' else {{ findings.of_profit("gain_low", "gain_high") }} end as Finding
from _liftdb.plan_offers join _liftdb.lists using (list) left join {{ doubts() }} d using (list);

{{ lib.comments("PlanOffers", "One row per plan and offer: what was expected of it and, once measured, what it did against the held out who would have got it.", {
    "List": "The plan's name.",
    "Offer": "The offer's name.",
    "CategoryCode": "The category whose purchase counts.",
    "Basis": "Where its expected effect comes from: assumption, learned (from its earlier mailings), experiment, or "
        ~ "own model.",
    "Customers": "The customers contacted with it.",
    "Cost": "What their contacts cost.",
    "ExpectedGain": "The profit that it should add, after Cost and discounts, by the best estimate of its effect.",
    "LimitedBy": "The limit that decided its size: MinCustomers, MaxCustomers or budget.",
    "Effect": "What it added to the conversion rate.",
    "Low": "The low end of its 95% interval.",
    "High": "The high end of its 95% interval.",
    "Increase": "This plan's Effect as an Increase, or NULL if none would give it. OfferEffects pools all plans.",
    "Gain": "What its extra conversions were worth, at its Value, after Cost and discounts. NULL for your own model. "
        ~ "Use it to compare offers. The plan's profit is Profit in ListResults.",
    "GainLow": "The low end of its 95% interval.",
    "GainHigh": "The high end of its 95% interval.",
    "HeldOut": "The held-out customers who would have got it.",
    "BudgetUsed": "Cost and the expected discounts. The budget bounds the sum of these.",
    "ExpectedLoss": "What the contacts that were made only to reach MinCustomers should lose. It is part of ExpectedGain.",
    "BudgetPrice": "What one more unit of the plan's budget would have earned.",
    "Doubt": "Why the plan's holdout is no fair comparison. If this is set, rely on none of its measured figures.",
    "ExpectedGainLow": "The low end of ExpectedGain's 95% interval. NULL for your own model.",
    "ExpectedGainHigh": "The high end of that interval.",
    "LearningCost": "The profit that the plan gives up to try this offer where its effect is uncertain. ExpectedGain "
        ~ "already allows for it.",
    "Finding": "By Gain: made money, lost money, no clear gain or loss, or in doubt. NULL until it is measured.",
}) }}
