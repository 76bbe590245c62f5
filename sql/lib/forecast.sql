{# What a score's row carries for `list_forecast`, and how rows add up to a forecast. #}

{# The last columns of CustomerScores and ScoreHistory: each one's SQL on a score with its segment (s), and its meaning.
   A shock to the log-odds moves a chance most in the middle, and an amount in proportion. #}
{% macro row_columns(target, columns) %}
{% set expected = "(pow(s.raw_score, s.spend_power) * s.season_volume)" if target.is_amount else "s.probability" %}
{% set sensitivity = expected if target.is_amount else "s.probability * (1 - s.probability)" %}
{% set own = expected ~ " * sqrt((1 + s.amount_spread) / greatest(s.probability, 1e-6) - 1)" if target.is_amount else "sqrt(" ~ sensitivity ~ ")" %}
{% set category_shock = "case when s.past_purchases = 0 then s.first_shock else s.category_shock end" %}
{% set _ = columns.update({
    "Period": ["s.period", "The first day of the week, month or quarter that the scores are for."],
    "PersonalLift": [lib.ratio(expected, "s.base_rate"), "This row's own ExpectedOutcome over BaseRate. LiftScore is about a group."],
}) %}
{% if target.is_amount %}{% set _ = columns.update({
    "ExpectedSpend": [expected,
        "What the customer is expected to spend on the category: RawScore, calibrated and with the season."],
}) %}{% endif %}
{% set _ = columns.update({
    "ExpectedOutcome": [expected, "For list_forecast: Probability or, in a spend set, ExpectedSpend."],
    "OwnSpread": [own, "For list_forecast: the standard deviation of the outcome, from the row's own chance."],
    "CategorySpread": [sensitivity ~ " * " ~ category_shock,
        "For list_forecast: that from a shock which the category's rows share."],
    "ShopSpread": [sensitivity ~ " * s.shop_shock", "For list_forecast: that from a shock which all the period's rows share."],
}) %}
{% endmacro %}

{# From `_rows` (cohort, period, category, expected, own, shared, everywhere, is_count, actual) to `_forecasts`, one per
   cohort. The total is taken to be gamma distributed, whose cube root is nearly normal (Wilson and Hilferty). #}
{% macro steps() -%}
_categories as (
    select cohort, period, count(*) as people, count(expected) as known, sum(expected) as expected, sum(own * own) as own,
        sum(shared) as shared, sum(everywhere) as everywhere, bool_and(is_count) as is_count,
        count(actual) as checked, sum(actual) as actual
    from _rows group by cohort, period, category
),
_periods as (
    select cohort, sum(people) as people, sum(known) as known, sum(expected) as expected,
        sum(own) + sum(shared * shared) + sum(everywhere) * sum(everywhere) as variance, bool_and(is_count) as is_count,
        sum(checked) as checked, sum(actual) as actual
    from _categories group by cohort, period
),
_totals as (
    select cohort, sum(people) as people, bool_and(is_count) as is_count,
        case when sum(known) = sum(people) then sum(expected) end as expected,
        coalesce({{ lib.ratio("sqrt(sum(variance))", "sum(expected)") }}, 0) as relative,
        case when sum(checked) = sum(people) then sum(actual) end as actual
    from _periods group by cohort
),
_forecasts as (
    select *, {{ quantile("-1.2815515655446004") }} as at_least, {{ quantile("-" ~ lib.z95) }} as low, {{ quantile(lib.z95) }} as high
    from _totals
)
{%- endmacro %}

{% macro quantile(z) -%}
{% set total %}(expected * pow(greatest(1 - relative * relative / 9 + {{ z }} * relative / 3, 0), 3)){% endset -%}
case when expected is null then null when is_count then least(round({{ total }}), people) else {{ total }} end
{%- endmacro %}

{# The one rule for a promise, of a lift or of a total. It is broken if chance would seldom fall so far short: all the
   `tests` that are made together share one chance of a false alarm. `z` is the shortfall in standard deviations. #}
{% set FALSE_ALARM_CHANCE, FEWEST_PROMISED = 0.02, 10 %}
{% macro is_far_short(z, tests) %}{{ lib.normal_tail(z) }} * {{ tests }} < {{ FALSE_ALARM_CHANCE }}{% endmacro %}

{# The total under which a lone forecast is far short: the same rule, for when the outcome is not known yet. #}
{% macro far_short_under() %}{{ quantile("-2.053748910631823") }}{% endmacro %}

{# `promised` is the number of events that the promise comes to. #}
{% macro verdict(actual, at_least, is_far_short, promised) -%}
case when {{ actual }} is null or {{ at_least }} is null then null when {{ actual }} >= {{ at_least }} then 'kept'
    when {{ is_far_short }} then 'broken' when {{ promised }} < {{ FEWEST_PROMISED }} then 'too little data' else 'within noise' end
{%- endmacro %}
