{# Expressions shared by the lift-score templates. #}

{# A segment's curve as lift_score() names it. Escaping the market's slashes keeps names distinct. #}
{% macro curve_name(month) -%}
strftime({{ month }}, '%Y-%m') || '/' || replace(replace(market, '%', '%25'), '/', '%2F') || '/' || category
{%- endmacro %}

{# A group that is a `fraction` of its segment takes a `share` of the conversions. That share varies less than
   a binomial does, by this factor, because nobody converts twice. #}
{% macro dispersion(share, fraction, base_rate) -%}
greatest(1 - {{ share }} * {{ base_rate }} / {{ fraction }} * (1 - {{ share }}), 0.05)
{%- endmacro %}

{# The share of conversions expected outside the group. It is never taken to be none unless the group is everyone. #}
{% macro outside(share, fraction, conversions) -%}
greatest(1 - {{ share }}, (1 - {{ fraction }}) / {{ conversions }})
{%- endmacro %}

{# The sampling variance of log(actual lift / predicted lift): that of the curve's months plus that of the next. #}
{% macro noise(share, fraction, base_rate, curve_conversions, size) -%}
({{ outside(share, fraction, curve_conversions) }} / {{ share }} * {{ dispersion(share, fraction, base_rate) }}
    * (1 / {{ curve_conversions }} + 1 / ({{ base_rate }} * {{ size }})))
{%- endmacro %}

{# Whether a category's month of the user's own rows can be judged: not placeholder zeros, nor early converters alone. #}
{% set has_outcomes = "count(outcome) >= 0.9 * count(*) and coalesce(sum(outcome), 0) > 0" %}

{# How R and spreadsheets write a missing id. Taken for one customer, it would top every list. #}
{% set no_customer = "('NA', 'N/A')" %}

{% set z90 = "1.2815515655446004::double" %}

{# AUC and top-100 lift per segment, from rows (market, category, position, customers, conversions) where
   position 1 is best. Customers in one row are tied, and share its conversions evenly. #}
{% macro ranking_quality(steps) -%}
select market, category, sum(customers)::bigint as customers, sum(conversions)::bigint as conversions,
    {{ lib.ratio("sum((customers - conversions) * (2 * converted - conversions)) / 2",
                 "sum(conversions) * sum(customers - conversions)") }} as auc,
    (coalesce(sum(conversions) filter (reached <= 100), 0)
        + coalesce(max(conversions * (100 - reached + customers) / customers)
            filter (reached > 100 and reached - customers < 100), 0))
        / least(100, sum(customers)) * {{ lib.ratio("sum(customers)", "sum(conversions)") }} as top_lift
from (
    select *, sum(customers) over above as reached, sum(conversions) over above as converted
    from {{ steps }}
    window above as (partition by market, category order by position)
)
group by market, category
{%- endmacro %}

{# A private table's rows, with those that Spark runs left as Parquet for these months. A lost file is an error. #}
{% macro stored(table, months) -%}
(select * from _liftdb.{{ table }}
{%- for files in months if table in files %}{% set pattern, count = files[table] %}
    union all by name
    select * from read_parquet({{ pattern | literal }}, hive_partitioning = false)
    where (select case when count(*) = {{ count }} then true
        else error({{ ("Expected " ~ count ~ " files at " ~ pattern ~ ".") | literal }}) end from glob({{ pattern | literal }}))
{%- endfor %})
{%- endmacro %}

{% macro score_columns() -%}
s.raw_score as RawScore, s.probability as Probability, s.rank as Rank,
    100::double * (s.size - s.reached + 1) / s.size as Percentile,
    s.lift_score as LiftScore, s.lift_floor as LiftFloor, s.base_rate as BaseRate
{%- endmacro %}

{% set about = {
    "Month": "The first day of the month that the scores are for.",
    "Market": "The market, or 'all' if there are none.",
    "CategoryCode": "The category, as text.",
} %}

{% set about_scores = {
    "CustomerId": "The customer, as text.",
    "RawScore": "The model's output. It orders customers within one market and category.",
    "Probability": "The calibrated chance of converting.",
    "Rank": "1 is the best in the market and category. Ties break by CustomerId.",
    "Percentile": "100 times the lowest ascending rank among ties, over the number of customers.",
    "LiftScore": "Customers scored this or more convert, as a group, at about this many times BaseRate.",
    "LiftFloor": "The lift that the same group reaches in at least 9 months of 10.",
    "BaseRate": "The conversion rate of the whole market and category, in the rows behind the curve.",
} %}
