select arm as Arm, customer_type as CustomerType, count(*) as Customers, avg(uplift) as MeanUplift
from _liftdb.uplift_scores where experiment = {{ name | literal }}
group by arm, customer_type order by arm, MeanUplift desc
