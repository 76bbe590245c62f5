{# The stored record of the published periods. #}
{% from "lib/scores.sql" import in_files %}
{% set feature_tables = ["pair_features", "customer_features", "category_features"] %}

{% macro periods(tables) %}
select period, version, checked_volume, checked_stamp from {{ tables }}.score_periods order by period
{% endmacro %}

{# One row per period and category, with its number of scores. #}
{% macro sizes(tables) %}
select period, category, sum(size)::bigint from {{ tables }}.segments group by period, category
{% endmacro %}

{# What a period's curves rest on, the commonest first. #}
{% macro bases(tables, period) %}
select basis from {{ tables }}.segments where period = {{ period.first_day | literal }} group by basis order by count(*) desc, basis
{% endmacro %}

{# One period's scores or outcomes in the warehouse. #}
{% macro rows(tables, table, period) %}
select * exclude (period) from {{ tables }}.{{ table }} where period = {{ period.first_day | literal }}
{% endmacro %}

{# The same from Spark's files, which know a customer by their id. #}
{% macro rows_in_files(files) %}
{{ in_files(files) }}
{% endmacro %}

{# Record a period and what its promises rest on. A curve's name escapes the market's slashes, to stay distinct. #}
{% macro publish(score_set, period, version, audience, data_through, segments, promises, points, volumes, amount_spread) %}
{% set tables, this = score_set.tables, period.first_day | literal %}
insert into {{ tables }}.score_periods by name
select {{ this }} as period, {{ version }} as version, {{ audience | literal }} as audience,
    now()::timestamp(0) as published_at, {{ data_through | literal }} as data_through;

insert into {{ tables }}.segments by name
select {{ this }} as period, segment, market, category, size, coalesce(basis, 'no earlier {{ period.every }}') as basis,
    curve_periods, curve_events, event_size, base_rate, signal_until, false as is_checked,
    expected, variance, season_odds, season_volume, spend_power, shop_shock, category_shock, first_shock,
    {{ amount_spread | literal }} as amount_spread
from {{ segments }} left join {{ promises }} using (market, category) join {{ volumes }} using (category)
order by market, category;

insert into {{ tables }}.curves by name
select {{ score_set.own_name(period.label) | literal }} || '/' || replace(replace(market, '%', '%25'), '/', '%2F') || '/' || category as curve,
    {{ this }} as period, market, category, coalesce(p.fraction, 1) as fraction, coalesce(p.lift, 1) as lift,
    coalesce(p.spline, 1) as spline, coalesce(p.is_corner, true) as is_corner
from {{ segments }} left join {{ points }} p using (market, category)
order by market, category, fraction;
{% endmacro %}

{# Replacing a table is far quicker than deleting its rows. #}
{% macro clear_current(tables) %}
{% for table in feature_tables %}create or replace table {{ tables }}.{{ table }} as from {{ tables }}.{{ table }} limit 0;
{% endfor %}
create or replace table {{ tables }}.customers (customer integer);
{% endmacro %}

{# Remove the periods that start from `first` to `last`, with everything learned from their scores. #}
{% macro withdraw(tables, first, last) %}
{% set span = "period between " ~ first | literal ~ " and " ~ last | literal %}
delete from {{ tables }}.evidence e
where {{ span }} and exists (from {{ tables }}.score_periods p where p.period = e.period and p.version = e.version);

{% for table in [
    "scores", "outcomes", "segments", "curves", "lift_checks", "score_bands", "segment_health", "score_periods",
    "customer_values", "value_months",
] -%}
delete from {{ tables }}.{{ table }} where {{ span }};
{% endfor %}
{% for table in feature_tables -%}
delete from {{ tables }}.{{ table }} where exists (from {{ tables }}.category_features where {{ span }});
{% endfor %}
{% endmacro %}
