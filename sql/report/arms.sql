{% from "lib/report.sql" import number_format %}
-- One row per experiment and arm, with its findings. IsRate says that the outcome is 0 or 1.
select Experiment, Arm, ControlArm, Outcome, Finding, TargetingHelps, WhoResponds, Doubt, Caveat,
    Treated, Control, TreatedMean, ControlMean, Effect, Low, High, PValue, CappedRows, Cap, CappedEffect, CappedLow, CappedHigh,
    Doubt is not null as IsInDoubt, not IsAmount as IsRate, {{ number_format }} as NumberFormat,
    TopUplift, TopLow, TopHigh, TopShare, Checked, Terms,
    Experiment || case when lower(Outcome) = 'outcome' then '' else ' (outcome: ' || Outcome || ')' end as ExperimentLabel,
    case when Doubt is not null then 'May mislead: the arms do not look randomized'
        when Caveat is not null then 'Not randomized: assumes that the features explain who was contacted' end as Proviso
from UpliftVerdicts
    join (select * exclude (Doubt, Caveat) from ExperimentEffects) using (Experiment, Arm)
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
    left join (
        select Experiment, {'Value': Value, 'Cost': Cost, 'Budget': Budget} as Terms from TargetingPolicy where Chosen
    ) using (Experiment)
order by Terms is null, Experiment, Arm
