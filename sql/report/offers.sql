-- One row per plan and offer. A plan in doubt shows nothing that was measured.
select List, Offer, CategoryCode, Customers, BudgetUsed, BudgetPrice, ExpectedGain, ExpectedLoss, Finding,
    case Basis when 'assumption' then 'a first guess' when 'learned' then 'earlier mailings'
        when 'experiment' then 'an experiment' else 'your own model' end as Basis,
    case LimitedBy when 'MinCustomers' then 'its minimum' when 'MaxCustomers' then 'its maximum'
        when 'budget' then 'the budget' end as LimitedBy,
    {% for name in ["Effect", "Low", "High"] -%}
    case when Doubt is null then {{ name }} * Customers end as Extra{{ name }}{{ "," if not loop.last }}
    {% endfor %}
from PlanOffers
order by List, ExpectedGain desc, Offer
