{#- Judge an arm's models, and return the chosen one's metrics. -#}
{% import "lib/ranking.sql" as ranking -%}
{% import "lib/uplift.sql" as uplift -%}
{% set key, this_arm = uplift.key(judged.experiment, judged.arm), uplift.has_key(judged.experiment, judged.arm) -%}
{% set CURVE_POINTS, HISTOGRAM_BINS = 200, 40 -%}

insert into _liftdb.uplift_deciles by name
select {{ key }}, Cohort as model, Bin, Treated, Control, PredictedUplift as predicted, ActualUplift as actual, Low, High,
    CumulativeGain as gain
from ({{ ranking.deciles(judged.split(true), clustered=judged.is_clustered) }});

insert into _liftdb.uplift_metrics by name
select {{ key }}, Cohort as model, Cohort = {{ judged.chosen | literal }} as chosen, Customers, Auuc,
    NormalizedAuuc as normalized_auuc, GainOverRandom as gain_over_random, QiniCoefficient as qini_coefficient,
    Autoc, AutocLow as autoc_low, AutocHigh as autoc_high, PValue as p_value,
    (select avg(abs(predicted - actual)) from _liftdb.uplift_deciles where {{ this_arm }} and model = Cohort) as calibration_error
from ({{ ranking.metrics(judged.split(true), judged.is_clustered) }});

{% for held_out in (true, false) -%}
insert into _liftdb.uplift_gains by name
select {{ key }}, Cohort as model, {{ held_out | literal }} as held_out, Score, Customers, Fraction, Gain, Low, High,
    NormalizedGain as normalized_gain, Qini
from ({{ ranking.gains(judged.split(held_out), judged.is_clustered, CURVE_POINTS) }})
order by Cohort, Customers;
{% endfor %}

insert into _liftdb.uplift_histogram by name
with chosen as (
    select score, min(score) over () as lowest, (max(score) over () - lowest) / {{ HISTOGRAM_BINS }} as width
    from {{ judged.split(true) }} where grp = {{ judged.chosen | literal }}
),
binned as (
    select lowest, width, count(*) as customers,
        case when width = 0 then 0 else least(floor((score - lowest) / width), {{ HISTOGRAM_BINS - 1 }}) end as bin
    from chosen group by all
)
select {{ key }}, lowest + bin * width as low, lowest + (bin + 1) * width as high, customers from binned order by bin;

select autoc, autoc_low, autoc_high, p_value, gain_over_random, calibration_error
from _liftdb.uplift_metrics where {{ this_arm }} and chosen
