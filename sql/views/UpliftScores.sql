{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftScores as
select experiment as Experiment, arm as Arm, customer_id as CustomerId, uplift as Uplift, baseline as Baseline,
    rank as Rank, percentile as Percentile, customer_type as CustomerType,
    caveat as Caveat
from _liftdb.uplift_scores left join {{ uplift.caveats }} using (experiment)
where {{ uplift.may_be_contacted(score_set.session) }};

{{ lib.comments("UpliftScores",
    "One row per experiment, arm and scored customer who is neither suppressed nor in the control group.",
    dict(shared.arm,
    CustomerId="The customer's id, or their row's number if the source had no id.",
    Uplift="The predicted change in the outcome if they get the arm.",
    Baseline="The predicted outcome with no contact.",
    Rank="1 is the highest Uplift among all who were scored. Ties break by CustomerId.",
    Percentile="100 is the highest Uplift. Ties share the lowest.",
    CustomerType="A prediction. The contact raises a persuadable's outcome and lowers a sleeping dog's. It moves the rest "
        ~ "little: a sure thing's Baseline is above control's average, which can still be tiny, and a lost cause's is not. "
        ~ "It is unknown for customers unlike those whom the campaign compared, whose Uplift is a guess.",
    Caveat=shared.caveat,
)) }}
