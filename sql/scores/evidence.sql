{# How a model ranked periods that it never trained on, and how far its promises drifted. #}
{% from "lib/scores.sql" import among, noise, z90 %}
{% from "lib/merges.sql" import under_current_codes %}

{# One row per segment and step down the ranking. #}
{% macro steps(tallies) %}
select market, category, position, sum(customers)::bigint as customers, sum(conversions)::double as conversions,
    sum(total)::double as total, sum(squares)::double as squares,
    min(lowest_score) as lowest_score, max(highest_score) as highest_score
from {{ tallies }}
group by market, category, position
order by market, category, position
{% endmacro %}

{% macro save(tables, steps, version, period) %}
delete from {{ tables }}.evidence where version = {{ version }} and period = {{ period.first_day | literal }};
insert into {{ tables }}.evidence by name
select {{ version }} as version, {{ period.first_day | literal }} as period, * from {{ steps }};
{% endmacro %}

{% macro stored(tables, version, periods, is_recoded) %}
{% set rows %}(from {{ tables }}.evidence where version = {{ version }} and {{ among(periods) }}){% endset %}
from {{ under_current_codes(rows) if is_recoded else rows }}
{% endmacro %}

{# One row per segment and period, newest first, with its steps from the highest score down. #}
{% macro by_segment(steps, has_periods) %}
select market, category,
    {% for column in ["customers", "conversions", "total", "squares", "lowest_score / 2 + highest_score / 2"] -%}
    list({{ column }} order by position){{ "," if not loop.last }}
    {% endfor %}
from {{ steps }}
group by market, category {%- if has_periods %}, period{% endif %}
order by market, category {%- if has_periods %}, period desc{% endif %}
{% endmacro %}

{# How far lifts move between periods beyond sampling noise: the least allowance that would have had LiftFloor met by
   92% of the recent checks. The aim is 90%, and the next period's checks are new ones. #}
{% macro drift(tables, periods, target, least, usual, most) %}
{% set share_met, fewest_checks = 0.92, 30 %}
with checks as (
    select *, least(predicted * fraction, 0.999) as share
    from {{ tables }}.lift_checks c join {{ tables }}.segments s using (period, market, category)
    where {{ among(periods) }} and min_lift_score > 1 and is_distinct and verdict != 'too little data'
),
needed as (
    select greatest((greatest(ln(predicted / greatest(actual, 0.01)), 0) / {{ z90 }}) ** 2 - {{ noise(target) }}, 0)
        / (1 - share) ** 2 as variance
    from checks
)
select round(case when count(*) >= {{ fewest_checks }}
    then least(greatest(sqrt(quantile_cont(variance, {{ share_met }})), {{ least }}), {{ most }}) else {{ usual }} end, 6)::double
from needed
{% endmacro %}

{# The steps of the recent periods, a few at a time, for a calibration. Counts fade with each period of their age. #}
{% macro bands(steps, has_periods, fade, least_weight) %}
{% set steps_in_a_band = 8 %}
with aged as (
    select *, {{ "dense_rank() over (order by period desc) - 1" if has_periods else 0 }} as age,
        pow({{ fade | literal }}, age) as weight,
        {{ lib.ratio("sum(squares) over category", "sum(total) over category") }} as event_size
    from {{ steps }}
    window category as (partition by category)
)
select market, category, age::bigint as age, weight * sum(customers) as customers,
    weight * round(sum(conversions), 6) as conversions,
    weight * round(coalesce(sum(total / event_size), 0), 6) as events,
    sum(customers * (lowest_score / 2 + highest_score / 2) order by position) / sum(customers) as score,
    min(lowest_score) as lowest, max(highest_score) as highest
from aged
where weight >= {{ least_weight | literal }}
group by market, category, age, weight, position // {{ steps_in_a_band }}
order by market, category, age, min(position)
{% endmacro %}
