{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftModels as
select experiment as Experiment, arm as Arm, model as Model, chosen as Chosen, customers as Customers, auuc as Auuc,
    normalized_auuc as NormalizedAuuc, gain_over_random as GainOverRandom, qini_coefficient as QiniCoefficient,
    autoc as Autoc, autoc_low as AutocLow, autoc_high as AutocHigh, p_value as PValue,
    calibration_error as CalibrationError,
    caveat as Caveat
from _liftdb.uplift_metrics left join {{ uplift.caveats }} using (experiment);

{{ lib.comments("UpliftModels", "One row per experiment, arm and model, judged on held-out rows.", dict(shared.model,
    Chosen="Whether this learner scores, refitted on all rows. It is the one asked for, not the one that did best here.",
    Customers="How many held-out rows it was judged on.",
    Auuc="The area under Gain against Fraction.",
    NormalizedAuuc="Auuc over the absolute final gain. Random order gives 0.5 if the campaign helps.",
    GainOverRandom="The area between the gain curve and the random line, per customer. Compare models by it.",
    QiniCoefficient="The area between the Qini curve and the random line, per treated customer.",
    Autoc="The mean, over all cut-offs, of the effect above the cut-off minus the overall effect.",
    AutocLow="The lower end of Autoc's 95% interval.",
    AutocHigh="Its upper end.",
    PValue="The one-sided p-value of ranking no better than random.",
    CalibrationError="The mean absolute difference of predicted and actual uplift over the deciles, noise included.",
    Caveat=shared.caveat,
)) }}
