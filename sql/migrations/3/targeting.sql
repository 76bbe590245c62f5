-- An arm records its test of targeting, and whether a plan may send it. An older fit's test was its held-out Autoc's.
alter table _liftdb.uplift_arms add column targeting_rows bigint;
alter table _liftdb.uplift_arms add column targeting_p_value double;
alter table _liftdb.uplift_arms add column in_plans boolean default true;

update _liftdb.uplift_arms as arms set targeting_p_value = metrics.p_value
from _liftdb.uplift_metrics as metrics
where metrics.experiment = arms.experiment and metrics.arm = arms.arm and metrics.chosen;
