-- One row per experiment and plan, the recommended one first. An experiment in doubt has no profit worth quoting.
select Experiment, Policy, Plan, Plan || case when Recommended then ' (recommended)' else '' end as Label,
    Contacts, Cost, Profit, Low, High, Recommended, Basis,
    trim(replace(Advice, coalesce(Caveat, ''), '')) as Advice  -- The page sets the Caveat apart.
from PolicyComparison
where Doubt is null
order by Experiment, Recommended desc, Profit desc, Plan
