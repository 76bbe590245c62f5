{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftVerdicts as
with judged as (
    select arms.*, metrics.model, metrics.autoc, metrics.autoc_low, metrics.autoc_high,
        -- Each arm is one more chance of a false claim, so they share the allowance.
        coalesce(metrics.p_value < 0.025 / count(*) over (partition by arms.experiment), false) as helps,
        not exists (select 1 from _liftdb.uplift_balance as balance
            where balance.experiment = arms.experiment and balance.arm = arms.arm and imbalanced) as balanced
    from _liftdb.uplift_arms as arms
    join _liftdb.uplift_metrics as metrics on metrics.experiment = arms.experiment and metrics.arm = arms.arm and chosen
)
select experiment as Experiment, arm as Arm, experiments.control as ControlArm, outcome_column as Outcome,
    model as Model, stored_model as StoredModel, coalesce(p_value < 0.05, false) as HasEffect, helps as TargetingHelps,
    balanced as LooksRandomized, uplift_cutoff as UpliftCutoff, baseline_cutoff as BaselineCutoff,
    case when p_value < 0.05
        then printf('Arm %s %s %s by %.4g per customer',
            arm, case when effect > 0 then 'raised' else 'lowered' end, outcome_column, abs(effect))
        else printf('There is no evidence that arm %s changed %s on average', arm, outcome_column) end
    || printf(' (95%% interval of the effect: %.4g to %.4g). ', low, high)
    || case when helps then 'Targeting beats random' else 'There is no evidence that targeting beats random' end
    || printf(' (held-out Autoc %.3g, 95%% interval %.3g to %.3g).', autoc, autoc_low, autoc_high)
    || case when balanced then '' else ' The arms do not look randomized, so none of this can be trusted.' end as Verdict
from judged join _liftdb.experiments using (experiment);

{{ lib.comments("UpliftVerdicts", "One row per experiment and arm: did it work, and does targeting help?", dict(shared.model,
    ControlArm="The label of the untreated customers.",
    Outcome="The outcome's column.",
    StoredModel="The model's name in Models and FeatureImportance.",
    HasEffect="Whether the average effect differs from 0, at the 5% level.",
    TargetingHelps="Whether the held-out Autoc is above 0, at a one-sided 2.5% level shared among the arms.",
    LooksRandomized="Whether no feature is Imbalanced in CovariateBalance.",
    UpliftCutoff="An Uplift above this is persuadable, and one below its negative is a sleeping dog.",
    BaselineCutoff="Of the rest, a Baseline above this is a sure thing, and any other a lost cause.",
    Verdict="The findings in plain words.",
)) }}
