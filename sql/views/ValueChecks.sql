{# A tenth's spend may differ from its forecast by so many standard errors. The variance has four parts:
   - The customers' own luck. One who buys in a month tends to buy in the others, by the correlation `persistence`.
   - The model's error, and each month's swing of the whole shop, both as shares of the tenth's spend.
   - An error that every tenth has alike, as a share of the average tenth. It spares those that are worth little.
   `large_spend` is the mean of a customer's spend in a month, weighted by itself. #}
{% set standard_errors, persistence, model_error, monthly_swing, common_error = 3, 0.3, 0.07, 0.07, 0.02 %}
create or replace view ValueChecks as
with summed as (
    select period, tenth, count(stamp) as months,
        coalesce(arg_max(customers, month) filter (stamp is not null), max(customers)) as customers,
        round(sum(expected), 2) as expected, round(sum(actual), 2) as actual,
        sum(squares) as squares, sum(turnover) as turnover
    from {{ (score_set.valuing_set or score_set).tables }}.value_months
    group by period, tenth
),
scaled as (
    select *, greatest(expected, actual) as larger, avg(expected) over tenths as average_expected,
        coalesce(
            {{ lib.ratio("squares", "turnover") }},
            {{ lib.ratio("sum(squares) over tenths", "sum(turnover) over tenths") }}, 0
        ) as large_spend
    from summed window tenths as (partition by period)
),
judged as (
    select *, {{ standard_errors }} * sqrt(
        large_spend * greatest(larger, turnover) * (1 + {{ persistence }} * (months - 1))
        + larger * larger * ({{ model_error }} * {{ model_error }} + {{ monthly_swing }} * {{ monthly_swing }} / months)
        + pow({{ common_error }} * average_expected, 2)
    ) as margin
    from scaled
)
select period as Period, tenth::integer as Tenth, months::integer as Months, customers as Customers,
    expected as Expected, actual as Actual,
    case when months = 0 then 'not checked yet'
        when expected - actual > margin then 'too high'
        when actual - expected > margin then 'too low'
        when margin >= larger then 'too little data'
        else 'kept' end as Verdict,
    round(margin, 2) as Margin
from judged;

{{ lib.comments("ValueChecks", "One row per published period and tenth of its customers' values.", {
    "Period": "The first day of the period in which the customers were valued.",
    "Tenth": "From 1, the tenth of the customers with the highest ExpectedSpend, to 10.",
    "Months": "How many of the twelve months have passed and are in the data.",
    "Customers": "The customers in the tenth, with those who must not be contacted.",
    "Expected": "What they were expected to spend in those months alone. NULL until one has passed.",
    "Actual": "What they spent in them, net of refunds.",
    "Verdict": "kept, too high or too low (of Expected), too little data, or not checked yet.",
    "Margin": "How far apart Expected and Actual may be by chance. Beyond it, the values were too high or too low.",
}) }}
