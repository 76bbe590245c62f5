select Experiment, Arm, Leaf, case when Condition = 'true' then 'Everyone' else Condition end as Condition,
    Treated + Control as Customers, PredictedUplift, ActualUplift, Low, High
from UpliftTree
order by Experiment, Arm, Leaf
