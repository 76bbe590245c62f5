{% from "lib/scores.sql" import ranking_quality %}
-- The segments' AUCs, weighted by their conversions so that a tiny segment cannot decide.
with steps as (
    select market, category, position, sum(customers) as customers, sum(conversions) as conversions
    from {{ steps if steps is defined else "_liftdb.evidence where version = " ~ version ~ " and month = " ~ month | literal }}
    group by all
)
select round(sum(auc * conversions) / sum(conversions), 9) from ({{ ranking_quality("steps") }}) where auc is not null
