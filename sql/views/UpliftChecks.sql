{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftChecks as
select experiment as Experiment, arm as Arm, month as Month, bin as Bin, treated as Treated, control as Control,
    predicted as PredictedUplift, actual as ActualUplift, low as Low, high as High,
    case when doubt is not null then 'in doubt' when low is null or low = high then 'too little data'
        when predicted > high then 'below prediction' when predicted < low then 'above prediction'
        else 'as predicted' end as Verdict,
    doubt as Doubt
from _liftdb.uplift_checks;

{{ lib.comments("UpliftChecks", "One row per experiment, arm, month and decile of a later campaign.", dict(shared.arm,
    Month="The first day of the campaign's month.",
    Verdict="as predicted, below prediction, above prediction, too little data or in doubt. Chance flags one decile in twenty.",
    Doubt=shared.doubt,
    **shared.bin
)) }}
