{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftScores as
select experiment as Experiment, arm as Arm, customer_id as CustomerId, uplift as Uplift, baseline as Baseline,
    rank as Rank, percentile as Percentile, customer_type as CustomerType
from _liftdb.uplift_scores;

{{ lib.comments("UpliftScores", "One row per experiment, arm and scored customer.", dict(shared.arm,
    CustomerId="The customer's id, or their row's number if the source had no id.",
    Uplift="The predicted change in the outcome if they get the arm.",
    Baseline="The predicted outcome with no contact.",
    Rank="1 is the highest Uplift. Ties break by CustomerId.",
    Percentile="100 is the highest Uplift. Ties share the lowest.",
    CustomerType="A prediction: persuadable, sleeping dog, sure thing or lost cause. UpliftVerdicts has the cut-offs.",
)) }}
