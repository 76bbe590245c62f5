{# Expressions shared by the lift-score templates. #}

{% import "lib/control.sql" as control %}
{% import "lib/suppression.sql" as suppression %}

{% set z90 = "1.2815515655446004::double" %}

{# The sampling variance of log(actual lift / predicted lift): that of the curve's periods plus that of the next.
   It reads the columns share, fraction, base_rate, event_size, curve_events and size. The share of events expected
   outside a group is never taken to be none, unless the group is everyone. #}
{% macro noise(target) -%}
(greatest(1 - share, (1 - fraction) / curve_events) / share
    * {{ target.dispersion("share", "fraction", "(base_rate / event_size)") }}
    * (1 / curve_events + 1 / (base_rate / event_size * size)))
{%- endmacro %}

{# A candidate's 0 or 1, from the row `o` of the outcomes that was left-joined to theirs. NULL is unknown. #}
{% macro label(target, key="customer") -%}
(case when o.{{ key }} is null then {{ target.if_not_bought }} else o.outcome end)
{%- endmacro %}

{# Whether a row is in one of the periods. #}
{% macro among(periods) -%}
list_contains({{ periods | map(attribute="first_day") | list | literal }}::date[], period)
{%- endmacro %}

{# The rows that a Spark run left as Parquet: a pattern, and how many files it must match. A lost file is an error. #}
{% macro in_files(files) -%}
{% set pattern, count = files -%}
from read_parquet({{ pattern | literal }}, hive_partitioning = false)
where (
    select case when count(*) = {{ count }} then true
        else error({{ ("Expected " ~ count ~ " files at " ~ pattern ~ ".") | literal }}) end
    from glob({{ pattern | literal }})
)
{%- endmacro %}

{# A private table's rows with their customer_id, and those that Spark runs left as Parquet for some periods. With a
   `session`, the rows also say who is suppressed or in the control group. #}
{% macro stored(tables, table, parquet, session=none) -%}
(
    select own.*, customer_id {%- if session %}, is_suppressed, in_control_group{% endif %}
    from {{ tables }}.{{ table }} own join _liftdb.customer_numbers using (customer)
    {%- for first_day, files in parquet.items() if table in files %}
    union all by name
    select {{ first_day | literal }}::date as period, *
        {%- if session %},
        {{ suppression.shown("customer_id", session) }} as is_suppressed,
        {{ control.shown_by_draw("customer_id", session) }} as in_control_group
        {%- endif %}
    {{ in_files(files[table]) }}
    {%- endfor %}
)
{%- endmacro %}

{# Another private table, to join to the scores of `stored` as `alias`: by number, unless Spark wrote any of them. #}
{% macro beside(tables, table, parquet, alias, keys=[]) -%}
{% set has_files = parquet.values() | select | list -%}
left join {{ stored(tables, table, parquet) if has_files else tables ~ "." ~ table }} {{ alias }}
    using ({{ (keys + ["customer_id" if has_files else "customer"]) | join(", ") }})
{%- endmacro %}

{% macro score_columns() -%}
s.raw_score as RawScore, s.probability as Probability, s.rank as Rank,
    100::double * (s.size - s.reached + 1) / s.size as Percentile,
    s.lift_score as LiftScore, s.lift_floor as LiftFloor, s.base_rate as BaseRate
{%- endmacro %}

{# New scores are due by this day of the next period. #}
{% set days_allowed = {"week": 3, "month": 7, "quarter": 7} %}

{# One row: a set's current period, if it has one, and whether its scores are stale. #}
{% macro current_period(score_set) %}
    select *, epoch_ms(now()) >= epoch_ms((stale_after + 1)::timestamp) as is_stale
    from (
        select max(period) as period, max(period) filter (checked_volume is not null) as checked_through,
            (max(period) + interval 1 {{ score_set.every }} + interval {{ days_allowed[score_set.every] - 1 }} day)::date as stale_after
        from {{ score_set.tables }}.score_periods
    )
{% endmacro %}

{# The column Month. Where that is the stored column itself, a filter on it skips the other periods' rows. #}
{% macro month_of(period, score_set) -%}
{% if score_set.every == "week" %}date_trunc('month', {{ period }})::date{% else %}{{ period }}{% endif %} as Month
{%- endmacro %}

{% set about = {
    "Month": "The first day of the month in which Period starts.",
    "Period": "The first day of the week, month or quarter that the scores are for.",
    "Market": "The market, or 'all' if there are none.",
    "CategoryCode": "The category, as text.",
} %}

{% set about_scores = {
    "CustomerId": "The customer, as text.",
    "RawScore": "The model's output. It orders customers within one market and category.",
    "Probability": "The calibrated chance of converting: of buying or, in a lapse set, of lapsing.",
    "Rank": "1 is the best in the market and category. Ties break by CustomerId.",
    "Percentile": "100 times the lowest ascending rank among ties, over the number of customers.",
    "LiftScore": "Customers scored this or more convert, or spend, as a group, at about this many times BaseRate.",
    "LiftFloor": "The lift that the same group reaches in at least 9 periods of 10.",
    "BaseRate": "The conversion rate, or the mean spend, of the whole market and category, in the rows behind the curve.",
} %}
