{#- A later campaign's rows of one arm and control, with the model's predictions or, without features, the stored scores.
    The columns are named as the macros' parameters. -#}
{% import "lib/uplift.sql" as uplift -%}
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
