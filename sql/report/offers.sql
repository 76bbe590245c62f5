-- One row per plan and offer. A plan in doubt shows nothing that was measured.
select List, Offer, CategoryCode, Basis, Customers, Cost, BudgetUsed, BudgetPrice, ExpectedGain, ExpectedLoss,
    case LimitedBy when 'MinCustomers' then 'its minimum' when 'MaxCustomers' then 'its maximum' when 'budget' then 'the budget' end as LimitedBy,
    {% for name in ["Increase", "Gain", "GainLow", "GainHigh"] %}case when Doubt is null then {{ name }} end as {{ name }}{{ ", " if not loop.last }}{% endfor %}
from PlanOffers
order by List, ExpectedGain desc, Offer
