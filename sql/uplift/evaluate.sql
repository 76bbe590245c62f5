{#- Judge an arm's models. _uplift_predicted holds each model's prediction for each row of the arm and of control. -#}
{% set key = (name | literal) ~ ", " ~ (arm | literal) -%}
{% set columns = "uplift, treated, outcome, propensity := propensity" -%}
create or replace temp view _uplift_held_out as select * from _uplift_predicted where held_out;

insert into _liftdb.uplift_deciles
select {{ key }}, Cohort, Bin, Treated, Control, PredictedUplift, ActualUplift, Low, High, CumulativeGain
from decile_uplift('_uplift_held_out', {{ columns }}, grp := model);

insert into _liftdb.uplift_metrics
select {{ key }}, Cohort, Cohort = {{ learner | literal }}, Customers, Auuc, NormalizedAuuc, GainOverRandom,
    QiniCoefficient, Autoc, AutocLow, AutocHigh, PValue,
    (select avg(abs(predicted - actual)) from _liftdb.uplift_deciles where (experiment, arm, model) = ({{ key }}, Cohort))
from uplift_metrics('_uplift_held_out', {{ columns }}, grp := model);

{% for held_out in (true, false) -%}
create or replace temp view _uplift_split as select * from _uplift_predicted where held_out = {{ held_out | literal }};

insert into _liftdb.uplift_gains
with thinned as (
    select Cohort, arg_max(curve, Customers) as point
    from cumulative_gain('_uplift_split', {{ columns }}, grp := model) as curve
    group by Cohort, ceil(Fraction * 200)
)
select {{ key }}, Cohort, {{ held_out | literal }}, point.Score, point.Customers, point.Fraction, point.Gain,
    point.Low, point.High, point.NormalizedGain, point.Qini
from thinned order by Cohort, point.Customers;
{% endfor %}

insert into _liftdb.uplift_histogram
with chosen as (
    select uplift, min(uplift) over () as lowest, (max(uplift) over () - lowest) / 40 as width
    from _uplift_held_out where model = {{ learner | literal }}
),
binned as (
    select lowest, width, if(width = 0, 0, least(floor((uplift - lowest) / width), 39)) as bin, count(*) as customers
    from chosen group by all
)
select {{ key }}, lowest + bin * width, lowest + (bin + 1) * width, customers from binned order by bin;
