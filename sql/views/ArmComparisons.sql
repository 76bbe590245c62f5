{% import "lib/findings.sql" as findings -%}
{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view ArmComparisons as
select experiment as Experiment, outcome as Outcome, arm as Arm, other_arm as OtherArm, difference as Difference,
    low as Low, high as High, p_value as PValue, doubt as Doubt, caveat as Caveat,
    case when doubt is not null then 'in doubt' else coalesce(
        {{ findings.of_interval("low", "high",
            "arm || ' is higher'", "other_arm || ' is higher'", "'too close to call'") }},
        'cannot be measured'
    ) end as Finding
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
    "Finding": "Which arm is higher, or else too close to call, in doubt, or cannot be measured.",
}) }}
