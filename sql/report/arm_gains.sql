-- The held-out gain curve of each arm that is not in doubt.
select * from ({% include "report/split_gains.sql" %})
where Chosen and Split = 'held-out'
    and (Experiment, Arm) in (select (Experiment, Arm) from UpliftVerdicts where Doubt is null)
order by Experiment, Arm, Fraction
