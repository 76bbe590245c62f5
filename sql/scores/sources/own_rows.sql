{# The user's own features or raw scores as a source: one row per period, customer and category. #}
{% from "lib/scores.sql" import among %}
{% from "lib/reading.sql" import kept, period_of %}
{% from "scores/sources/labels.sql" import day_of %}
{% from "scores/scoring.sql" import own_chance %}

{# Whether a category's period can be judged: not placeholder zeros, nor early converters alone. #}
{% set is_mostly_known = "count(outcome) >= 0.9 * count(*)" %}
{% set has_outcomes = is_mostly_known ~ " and coalesce(sum(outcome), 0) > 0" %}

{# The rows, renamed and cast once. `inputs` holds the features or, without any, the raw score. #}
{% macro read(rows, people, setup) %}
{% set customer = lib.text("r." ~ setup.customer | ident) %}
{% set category = lib.text("r._liftdb_category") if setup.category else "'all'" %}
{% set market = "m.market" if setup.market_in_customers else lib.text("r." ~ setup.market | ident) if setup.market else "'all'" %}
select {{ period_of(day_of("r._liftdb_date", setup), setup) }} as period, {{ lib.text("r._liftdb_date") }} as given_period,
    {{ customer }} as customer_id, {{ category }} as category, coalesce({{ market }}, 'unknown') as market,
    {{ lib.flag("r." ~ setup.outcome | ident) }} as outcome, {{ lib.text("r." ~ setup.outcome | ident) }} as given_outcome,
    struct_pack(
        {%- for name, is_text in setup.feature_columns.items() %}
        {{ name | ident }} := {{ lib.text("r." ~ name | ident) if is_text else "r." ~ name | ident ~ "::float" }},
        {%- endfor %}
        {% if not setup.feature_columns %}RawScore := r.RawScore::double
        {%- else %}{% if setup.market %}Market := {{ market }}, {% endif %}CategoryCode := {{ category }}{% endif %}
    ) as inputs
from (
    select *, {{ setup.date_value }} as _liftdb_date, {{ setup.category_value or "null" }} as _liftdb_category
    from {{ kept(rows, setup) }}
) r
    {% if setup.market_in_customers %}left join {{ people }} m on m.customer_id = {{ customer }}{% endif %}
{% endmacro %}

{# The first thing wrong with the rows, as a sentence. Their periods have been read. #}
{% macro fault(rows, setup, other_calendars) %}
select fault from (
    select case
        when customer_id is null or category is null then format('A row of {} has no customer or no category.', period)
        when outcome is null and given_outcome is not null
            then format('Outcome must be 0/1, true/false, yes/no or empty, not ''{}''.', given_outcome)
        {% if not setup.feature_columns -%}
        when not coalesce(isfinite(inputs.RawScore), false)
            then format('Customer ''{}'' has an empty or infinite RawScore for ''{}'' in {}.', customer_id, category, period)
        {% endif -%}
        end as fault
    from {{ rows }}
    union all
    select case when min(given_period) = max(given_period)
        then format('Customer ''{}'' has {} rows for ''{}'' in {}. Keep one.', customer_id, count(*), category, period)
        else format('Customer ''{}'' has rows for ''{}'' dated {} and {}, which both fall in the {{ setup.every }} from {}. Is --every right? {}',
            customer_id, category, min(given_period), max(given_period), period, {{ other_calendars | literal }}) end
    from {{ rows }} group by period, customer_id, category having count(*) > 1
)
where fault is not null order by fault limit 1
{% endmacro %}

{# One row per period. It is whole once any of its categories has its outcomes. #}
{% macro calendar(rows, every) %}
select period, sum(rows)::bigint, period, (period + interval 1 {{ every }})::date - 1, bool_or(has_outcomes)
from (select period, count(*) as rows, {{ has_outcomes }} as has_outcomes from {{ rows }} group by period, category)
group by period
order by period
{% endmacro %}

{# The categories whose outcomes are not in, by period, the newest aside. #}
{% macro waiting(rows) %}
select period, list(category order by category), sum(known) / sum(rows)
from (
    select period, category, count(outcome) as known, count(*) as rows from {{ rows }}
    where period < (select max(period) from {{ rows }})
    group by period, category having not {{ is_mostly_known }}
)
group by period order by period
{% endmacro %}

{% macro of_period(rows, period, only) %}
from {{ rows }}
where period = {{ period.first_day | literal }} {% if only %}and list_contains({{ only | literal }}, category){% endif %}
{% endmacro %}

{% macro candidates(rows, segments) %}
select segment, customer, place, category, null::integer as past_purchases, null::date as last_purchase, inputs
from {{ rows }} join {{ segments }} using (market, category)
{% endmacro %}

{% macro known_categories(rows) %}
select category from {{ rows }} group by category having {{ has_outcomes }} order by category
{% endmacro %}

{# One row per customer and category whose outcome is 1 or unknown. #}
{% macro outcomes(rows, known) %}
{% set is_known = "list_contains(" ~ known | literal ~ "::varchar[], category)" %}
select category, customer_id, case when {{ is_known }} then outcome end as outcome, null::double as spend
from {{ rows }}
where outcome is distinct from 0 or not {{ is_known }}
{% endmacro %}

{# One row per period and category whose outcomes are in, with the conversions that today's model expects of its rows. #}
{% macro counts(rows, periods, model) %}
select period, category, count(outcome) as customers, sum(outcome) as conversions,
    sum((1e6 * _liftdb_score_and_chance({{ model }}, inputs, category).chance)::bigint)
        filter (outcome is not null) / 1e6 as expected
from {{ rows }} where {{ among(periods) }}
group by period, category having {{ has_outcomes }}
{% endmacro %}

{% macro counts_of_evidence(steps, model) %}
select period, category, sum(customers) as customers, sum(conversions) as conversions,
    sum(customers * (1e6 * chance)::bigint) / 1e6 as expected
from (select *, {{ own_chance(model, "lowest_score / 2 + highest_score / 2") }} as chance from {{ steps }})
where chance is not null
group by period, category
{% endmacro %}
