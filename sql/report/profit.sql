select Experiment, Fraction, Customers, ExpectedProfit, Low, High, Chosen, WithinBudget
from TargetingPolicy
order by Experiment, Fraction
