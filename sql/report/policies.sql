-- One row per experiment with a policy: the chosen cut-off, beside contacting everyone.
select Experiment, chosen.Fraction, chosen.Customers, chosen.Population, chosen.ExpectedProfit, chosen.Low, chosen.High,
    chosen.Value, chosen.Cost, chosen.Budget, everyone.ExpectedProfit as EveryoneProfit,
    everyone.WithinBudget as EveryoneAffordable
from (from TargetingPolicy where Chosen) chosen
    left join (from TargetingPolicy where Fraction = 1) everyone using (Experiment)
