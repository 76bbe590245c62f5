{# Checking a model against a later campaign. #}
{% import "lib/uplift.sql" as uplift %}
{% import "lib/ranking.sql" as ranking %}

{# A later campaign's rows of one arm and control, with the model's predictions or, without features, the stored scores.
   The columns are named as the macros' parameters. #}
{% macro predicted(name, arm, campaign, label, features, period, date) %}
with pair as (
    select __id, __cluster as unit, __arm = {{ label | literal }} as treated, __outcome as outcome,
        {{ "date_trunc('month', %s::timestamp)::date" % (date | ident) if date else period.first_day | literal }} as month,
        __propensity * __shares[{{ campaign.number(label) + 1 }}] as chance, 1 - __propensity as control_chance
        {%- if features %}, {{ uplift.row(features) }} as features{% endif %}
    from {{ campaign.rows }} where {{ uplift.in_pair(campaign, label) }}
)
select month as grp, unit, treated, outcome, chance / (chance + control_chance) as propensity,
{% if features -%}
    predict_uplift({{ name | literal }}, features, {{ arm | literal }}) as score
from pair
{%- else -%}
    uplift as score
from pair left join _liftdb.uplift_scores on customer_id = __id and {{ uplift.has_key(name, arm) }}
{%- endif %}
{% endmacro %}

{# Replace the checks of the rows' months. Return how many rows were used and skipped, and those months. #}
{% macro replace(name, arm, rows, doubt, is_clustered) %}
{% set usable = "(from %s where score is not null and grp is not null)" % rows -%}
delete from _liftdb.uplift_checks where {{ uplift.has_key(name, arm) }} and month in (select grp from {{ usable }});

insert into _liftdb.uplift_checks by name
select {{ uplift.key(name, arm) }}, Cohort as month, Bin, Treated, Control, PredictedUplift as predicted,
    ActualUplift as actual, Low, High, {{ doubt | literal }} as doubt
from ({{ ranking.deciles(usable, clustered=is_clustered) }});

select count(*), (select count(*) from {{ rows }}) - count(*), list(distinct grp) from {{ usable }}
{% endmacro %}
