{# What lists are expected to do, and what they did. The arms were drawn by customer, so a customer counts once.
   `lists` and `members` hold rows like those of _liftdb.lists and _liftdb.list_members. #}
{% import "lib/adjustment.sql" as adjustment %}
{% import "lib/forecast.sql" as forecasts %}
{% import "lib/balance.sql" as balance %}

{# The shocks to a category and to the whole shop that are assumed for a member whose score has none. #}
{% set USUAL_CATEGORY_SHOCK, USUAL_SHOP_SHOCK = 0.195, 0.064 %}

{# The members, each with their customer's chance of converting: of buying any listed category, or in a lapse set
   none. It is unknown if that of any of their rows is. In a plan, `worth` is what they did, at their offer's Value. #}
{% macro rows(lists, members) %}
select m.*, l.target = 'lapse' as is_lapse, l.target = 'spend' as is_amount, l.length, l.margin,
    o.value * case when not o.is_amount then m.converted when l.outcome is null then m.spend end as worth,
    count(*) over own as listed, sum(expected) over own as summed,
    case when count(expected) over own < listed then null
        when is_lapse then list_aggregate(list_sort(list(expected) over own), 'product')
        else 1 - list_aggregate(list_sort(list(1 - expected) over own), 'product') end as chance
from {{ members }} m join {{ lists }} l using (list)
    left join (select list, offer as arm, value, is_amount from _liftdb.plan_offers) o using (list, arm)
window own as (partition by list, customer_id)
{% endmacro %}

{# One row per list and customer. What they `earned` is after their discounts, and before the cost of their contact.
   It is the margin on all that they spent or, in a plan that was given no margin, the worth of what they did. #}
{% macro customers(rows) %}
select list, customer_id, bool_or(held_out) as held_out, min(offer) as offer, min(chance) as chance,
    count(expected) > 0 as is_scored, sum(spend) filter (is_amount) as spend, min(revenue) as revenue,
    min(net_revenue) as net_revenue, sum(cost) as cost, count(reached_by) > 0 as is_reached,
    sum(discount * converted) filter (not held_out) as discounts,
    coalesce(min(margin * net_revenue), sum(worth) filter (margin is null)) - coalesce(discounts, 0) as earned,
    case when bool_or(is_lapse) then min(converted) else max(converted) end as converted
from {{ rows }}
group by list, customer_id
{% endmacro %}

{# One row per result: a list, or each of its drawn arms. #}
{% macro cohorts(lists) %}
select row_number() over (order by list, offer) as cohort, *
from (select list, outcome is not null as is_response, unnest(coalesce(offers, [null])) as offer from {{ lists }})
{% endmacro %}

{# How many of a cohort's contacted will convert, at least and at worst, and what they will spend if that is
   scored. The rows of a customer who has several share that customer's chance. #}
{% macro forecast(cohorts, rows) %}
with contacted as (
    select c.cohort, is_response, r.*
    from {{ rows }} r join {{ cohorts }} c on c.list = r.list and c.offer is not distinct from r.offer
    where not held_out
),
_rows as (
    -- A score's shared spreads are shocks times its sensitivity, which for a count is that of a chance.
    select [cohort, 0] as cohort, 0 as period, category, coalesce({{ lib.ratio("expected * chance", "summed") }}, 0 * chance) as expected,
        sqrt(chance * (1 - chance) / listed) as own, null::double as actual, true as is_count,
        {% set sensitivity = "case when is_amount then expected_outcome else probability * (1 - probability) end" -%}
        {% for name, column, usual in [("shared", "category_spread", USUAL_CATEGORY_SHOCK), ("everywhere", "shop_spread", USUAL_SHOP_SHOCK)] -%}
        case when is_lapse then chance * (1 - contacted.expected) else contacted.expected * (1 - chance) end
            * coalesce({{ lib.ratio(column, sensitivity) }}, {{ usual }}) as {{ name }}{{ "," if not loop.last }}
        {% endfor %}
    from contacted where not is_response
    union all by name
    select [cohort, 1] as cohort, 0 as period, category, expected_outcome * length as expected, own_spread * sqrt(length) as own,
        false as is_count, category_spread * length as shared, shop_spread * length as everywhere
    from contacted where is_amount
),
{{ forecasts.steps() }}
select _forecasts.cohort[1] as cohort, min(at_least) filter (is_count) as at_least, min({{ forecasts.far_short_under() }}) filter (is_count) as at_worst,
    round(min(expected) filter (not is_count), 2) as expected_spend, round(min(at_least) filter (not is_count), 2) as least_spend
from _forecasts group by all
{% endmacro %}

{# Each cohort's contacted customers and its list's holdout. `adjusted` allows for each customer's chance. #}
{% macro compared(cohorts, customers) %}
with paired as materialized (
    select k.cohort, k.is_response, c.*, (not c.held_out)::integer as side, converted as outcome, chance as covariate
    from {{ customers }} c join {{ cohorts }} k using (list)
    where c.held_out or c.offer is not distinct from k.offer
),
predicted as materialized ({{ adjustment.predicted_by_line("paired") }})
select paired.*, round(response, 9) as adjusted
from paired left join ({{ adjustment.adjusted("predicted") }}) using (cohort, customer_id)
{% endmacro %}

{# The rows of _liftdb.list_results. #}
{% macro figures(cohorts, compared, forecast) %}
{% set z80 = 0.8416 %}
with counts as (
    select cohort, count(*) filter (not c.held_out) as contacted, count(*) filter (c.held_out) as held_out,
        count(*) filter (not c.held_out and chance is null) as unknown, bool_or(is_scored) as has_scores,
        round(sum(chance) filter (not c.held_out), 4) as summed, round(avg(chance), 9) as expected_rate, avg(converted) as rate,
        sum(converted) filter (not c.held_out) as conversions, sum(converted) filter (c.held_out) as holdout_conversions,
        round(sum(c.spend) filter (not c.held_out), 2) as spend,
        round(sum(c.cost) filter (not c.held_out), 6) as cost, round(sum(c.discounts), 6) as discounts,
        count(*) filter (is_reached and c.held_out) as muddied, count(*) filter (is_reached and not c.held_out) as contacted_twice
    from {{ compared }} c
    group by cohort
),
measures as (
    {% for column in ["converted", "adjusted", "revenue", "net_revenue", "earned"] -%}
    select cohort::varchar || ' {{ column }}' as measure, held_out, {{ column }}::double as value from {{ compared }}
    {{ "union all" if not loop.last }}
    {% endfor %}
),
tested as materialized (from experiment_effect('measures', not held_out, value, grp := measure)),
sized as (
    select *, coalesce(case when is_response then rate else expected_rate end, 0.5) as planned_rate
    from {{ cohorts }} left join counts using (cohort) left join {{ forecast }} using (cohort)
)
select list, offer, coalesce(contacted, 0) as contacted, coalesce(held_out, 0) as held_out, conversions, holdout_conversions,
    case when unknown = 0 and not is_response then summed end as expected, case when has_scores then unknown end as unscored,
    at_least, at_worst, expected_spend, least_spend, spend, muddied, contacted_twice,
    e.Effect as effect, e.Low as low, e.High as high, e.PValue as p_value,
    a.Effect as adjusted_effect, a.Low as adjusted_low, a.High as adjusted_high,
    r.Effect as revenue_effect, r.Low as revenue_low, r.High as revenue_high,
    n.Effect as net_effect, n.Low as net_low, n.High as net_high, cost, discounts,
    {% for name, end in {"profit": "Effect", "profit_low": "Low", "profit_high": "High"}.items() -%}
    p.{{ end }} * contacted - coalesce(cost, 0) as {{ name }},
    {% endfor -%}
    -- The effect that a two-sided test at 5% finds four times in five.
    ({{ lib.z95 }} + {{ z80 }}) * sqrt(planned_rate * (1 - planned_rate)
        * ({{ lib.ratio("1", "contacted") }} + {{ lib.ratio("1", "held_out") }})) as detectable
from sized s
    left join tested e on e.Cohort = s.cohort || ' converted'
    left join tested a on a.Cohort = s.cohort || ' adjusted' and has_scores
    left join tested r on r.Cohort = s.cohort || ' revenue'
    left join tested n on n.Cohort = s.cohort || ' net_revenue'
    left join tested p on p.Cohort = s.cohort || ' earned'
{% endmacro %}

{% macro save(lists, members, figures) %}
delete from _liftdb.list_results where list in (select list from {{ lists }});
insert into _liftdb.list_results by name from {{ figures }} order by list, offer;
delete from _liftdb.list_balance where list in (select list from {{ lists }}) and test != 'reach';
insert into _liftdb.list_balance by name {{ balance.of_draw(lists, members) }};
{% endmacro %}
