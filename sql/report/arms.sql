{% from "lib/report.sql" import number_format %}
-- One row per experiment and arm, with its findings. IsRate says that the outcome is 0 or 1.
select Experiment, Arm, ControlArm, Outcome, HasEffect, TargetingHelps, LooksRandomized, Doubt,
    Treated, Control, TreatedMean, ControlMean, Effect, Low, High, PValue, CappedRows, Cap, CappedEffect, CappedLow, CappedHigh,
    not IsAmount as IsRate, {{ number_format }} as NumberFormat,
    TopUplift, TopLow, TopHigh, TopShare, Checked,
    case when not LooksRandomized then 'These customers do not look randomly assigned, so every chart here may mislead.' end as Caution
from UpliftVerdicts
    join (select * exclude (Doubt) from ExperimentEffects) using (Experiment, Arm)
    left join (
        select Experiment, Arm, Model, ActualUplift as TopUplift, Low as TopLow, High as TopHigh,
            (Treated + Control) / sum(Treated + Control) over arm as TopShare
        from DecileUplift
        window arm as (partition by Experiment, Arm, Model)
        qualify Bin = min(Bin) over arm
    ) using (Experiment, Arm, Model)
    left join (
        select Experiment, Arm, {
            'Month': strftime(Month, '%B %Y'), 'Groups': count(*), 'Matched': count(*) filter (Verdict = 'as predicted'),
            'Below': count(*) filter (Verdict = 'below prediction'), 'Doubt': min(Doubt)
        } as Checked
        from UpliftChecks group by Experiment, Arm, Month
        qualify Month = max(Month) over (partition by Experiment, Arm)
    ) using (Experiment, Arm)
order by Experiment in (select Experiment from TargetingPolicy) desc, Experiment, Arm
