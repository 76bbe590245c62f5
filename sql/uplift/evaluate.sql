{#- Judge an arm's models, and return the chosen one's metrics. -#}
{% import "lib/uplift.sql" as uplift -%}
{% set key, this_arm = uplift.key(judged.experiment, judged.arm), uplift.has_key(judged.experiment, judged.arm) -%}
{% set arguments = "'judged', uplift, treated, outcome, propensity := propensity, grp := model" -%}
{% set CURVE_POINTS, HISTOGRAM_BINS = 200, 40 -%}

insert into _liftdb.uplift_deciles by name
with judged as (from {{ judged.rows }} where held_out)
select {{ key }}, Cohort as model, Bin, Treated, Control, PredictedUplift as predicted, ActualUplift as actual, Low, High,
    CumulativeGain as gain
from decile_uplift({{ arguments }});

insert into _liftdb.uplift_metrics by name
with judged as (from {{ judged.rows }} where held_out)
select {{ key }}, Cohort as model, Cohort = {{ judged.chosen | literal }} as chosen, Customers, Auuc,
    NormalizedAuuc as normalized_auuc, GainOverRandom as gain_over_random, QiniCoefficient as qini_coefficient,
    Autoc, AutocLow as autoc_low, AutocHigh as autoc_high, PValue as p_value,
    (select avg(abs(predicted - actual)) from _liftdb.uplift_deciles where {{ this_arm }} and model = Cohort) as calibration_error
from uplift_metrics({{ arguments }});

{% for held_out in (true, false) -%}
insert into _liftdb.uplift_gains by name
with judged as (from {{ judged.rows }} where held_out = {{ held_out | literal }})
select {{ key }}, Cohort as model, {{ held_out | literal }} as held_out, Score, Customers, Fraction, Gain, Low, High,
    NormalizedGain as normalized_gain, Qini
from cumulative_gain({{ arguments }})
qualify Customers = max(Customers) over (partition by Cohort, ceil(Fraction * {{ CURVE_POINTS }}))
order by Cohort, Customers;
{% endfor %}

insert into _liftdb.uplift_histogram by name
with chosen as (
    select uplift, min(uplift) over () as lowest, (max(uplift) over () - lowest) / {{ HISTOGRAM_BINS }} as width
    from {{ judged.rows }} where held_out and model = {{ judged.chosen | literal }}
),
binned as (
    select lowest, width, count(*) as customers,
        case when width = 0 then 0 else least(floor((uplift - lowest) / width), {{ HISTOGRAM_BINS - 1 }}) end as bin
    from chosen group by all
)
select {{ key }}, lowest + bin * width as low, lowest + (bin + 1) * width as high, customers from binned order by bin;

select autoc, autoc_low, autoc_high, p_value, gain_over_random, calibration_error
from _liftdb.uplift_metrics where {{ this_arm }} and chosen
