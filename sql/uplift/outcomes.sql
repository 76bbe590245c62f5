{# Each arm's effect on each outcome. `plain` and `adjusted` give an arm's and control's rows as lib/effects.sql reads them. #}
{% import "lib/adjustment.sql" as adjustment %}
{% import "lib/effects.sql" as effects %}
{% import "lib/uplift.sql" as uplift %}

{% macro side(campaign, arm) -%}
(case when {{ uplift.in_pair(campaign, arm) }} then (__arm = {{ arm | literal }})::integer end)
{%- endmacro %}

{% macro design(campaign, arm, unit) -%}
{{ side(campaign, arm) }} as side, {{ unit }} as unit, __stratum as stratum, {{ uplift.mass(campaign, arm) }}::double as mass
{%- endmacro %}

{% macro plain(campaign, arm, outcome) %}
select * from (select {{ design(campaign, arm, "__cluster") }}, {{ lib.outcome(outcome.sql) }} as response from {{ campaign.rows }})
where side is not null and response is not null
{% endmacro %}

{# The sampled rows, adjusted for what the features predict of them. Where nobody randomized, the plain difference is no
   effect, so even sparse outcomes are adjusted. `gap` is the predicted effect, and `own_chance` is the chance of the
   row's own side rather than the other. #}
{% macro adjusted(sample, arm, number, expected) %}
{% set assignment = sample.campaign.assignment -%}
with _given as materialized (
    select 'all' as cohort, {{ design(sample.campaign, arm, "__unit") }}, expected.position, expected.propensity,
        expected.treated as predicted_if_treated, expected.control as predicted_if_not, __shares as shares,
        {{ "__also[%d]" % number if number else "__outcome" }} as outcome
    from {{ sample.rows }} join {{ expected }} as expected on expected.position = __position
),
_known as (from _given where outcome is not null {{ "and side is not null" if assignment.strata }})
select cohort, position, shares, side, unit, stratum, mass, response,
    case when stays_plain then 0 else predicted_if_treated - predicted_if_not end as gap,
    case when side = 1 then propensity else 1 - propensity end as own_chance
from ({{ adjustment.adjusted("_known", even_if_sparse=assignment.observational) }})
where side is not null
{% endmacro %}

{# Adjusted `rows`, with the foretold effect's spread put back and each side's mean unchanged. Other customers would
   have had another mean effect, and a row's distance from its side's mean is now its whole influence, as in AIPW. #}
{% macro with_spread(rows) %}
with _centred as (
    select *, (2 * side - 1) * own_chance * (gap - sum(mass * gap) over pair / sum(mass) over pair) as added
    from {{ rows }} window pair as (partition by cohort)
)
select cohort, side, unit, stratum, mass, response + added - sum(mass * added) over arm / sum(mass) over arm as response
from _centred window arm as (partition by cohort, side)
{% endmacro %}

{% macro save(name, arm, outcome, plain, adjusted) %}
insert into _liftdb.uplift_outcomes by name
select {{ uplift.key(name, arm) }}, {{ outcome.name | literal }} as outcome, plain.treated_mean, plain.control_mean,
    plain.effect, plain.low, plain.high, plain.p_value,
    adjusted.effect as adjusted_effect, adjusted.low as adjusted_low, adjusted.high as adjusted_high,
    {{ outcome.is_amount | literal }} as is_amount
from {{ plain }} as plain left join {{ adjusted }} as adjusted on true
{% endmacro %}

{# `rows` are each arm's, and `expected` what was foretold of each if they are adjusted.
   `criticals` are the values of t that so many `pairs` need, by degrees of freedom. #}
{% macro save_pairs(name, outcome, assignment, rows, expected, pairs, criticals) %}
{% set critical = "%s[least(floor(freedom), %d)::integer]" % (criticals | literal, criticals | length) -%}
{% set arms = rows | list | literal -%}
insert into _liftdb.uplift_pairs by name
with _treated as (
    {%- for arm, of_arm in rows.items() %}
    select {{ arm | literal }} as own_arm, unit, stratum, mass, response{{ ", position, shares" if assignment.observational }}
    from {{ of_arm }} where side = 1
    {{- " union all" if not loop.last }}
    {%- endfor %}
),
_pairs as (
    select row_number() over (order by arm, other_arm) as cohort, arm, other_arm
    from unnest({{ arms }}) as one(arm), unnest({{ arms }}) as other(other_arm)
    where arm < other_arm
),
_paired as (
    select *, (own_arm = arm)::integer as side from _treated join _pairs on own_arm in (arm, other_arm)
),
{% if assignment.observational -%}
_foretold as (
    {%- for arm, of_arm in expected.items() %}
    select {{ arm | literal }} as arm, position, treated from {{ of_arm }} {{ "union all" if not loop.last }}
    {%- endfor %}
),
_gaps as (
    select _paired.*, one.treated - other.treated as gap, shares[list_position({{ arms }}, own_arm)]
        / (shares[list_position({{ arms }}, _paired.arm)] + shares[list_position({{ arms }}, other_arm)]) as own_chance
    from _paired join _foretold as one on one.arm = _paired.arm and one.position = _paired.position
        join _foretold as other on other.arm = other_arm and other.position = _paired.position
),
_sides as materialized ({{ with_spread("_gaps") }}),
{%- else -%}
_sides as materialized (select cohort, side, unit, stratum, mass, response from _paired),
{%- endif %}
_measured as (
    with {{ effects.by_cohort("_sides", assignment.cluster is not none, assignment.strata is not none, critical) }}
)
select {{ name | literal }} as experiment, {{ outcome.name | literal }} as outcome, arm, other_arm,
    Effect as difference, Low, High, case when PValue is not null then least(PValue * {{ pairs }}, 1) end as p_value
from _measured join _pairs using (cohort)
order by cohort
{% endmacro %}
