{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view ArmComparisons as
select experiment as Experiment, outcome as Outcome, arm as Arm, other_arm as OtherArm, difference as Difference,
    low as Low, high as High, p_value as PValue, doubt as Doubt, caveat as Caveat
from _liftdb.uplift_pairs left join {{ uplift.doubts }} using (experiment);

{{ lib.comments("ArmComparisons", "One row per experiment, outcome and pair of treated arms.", {
    "Experiment": "The experiment's name.",
    "Outcome": "The outcome's column or expression.",
    "Arm": "The arm whose name sorts first.",
    "OtherArm": "The arm that it is set against.",
    "Difference": "Arm's mean outcome minus OtherArm's.",
    "Low": "The lower end of an interval. All of an outcome's intervals hold together 95% of the time or more.",
    "High": "Its upper end.",
    "PValue": "The two-sided p-value of no difference, times the number of pairs (Bonferroni).",
    "Doubt": shared.doubt,
    "Caveat": shared.caveat,
}) }}
