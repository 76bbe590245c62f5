{#- Set a later campaign's results beside the model's predictions, or the stored scores if it has no features. -#}
{% import "lib/uplift.sql" as uplift -%}
create or replace temp table _uplift_checked as
with pair as (
    select __id, __arm = {{ label | literal }} as treated, __outcome as outcome,
        {{ "date_trunc('month', %s::timestamp)::date" % (date | ident) if date else month | literal }} as month,
        __propensity * {{ share | literal }} as chance, 1 - __propensity as control_chance
        {%- if features %}, {{ uplift.row(features) }} as features{% endif %}
    from _uplift_source where __arm in ({{ label | literal }}, {{ control | literal }})
)
select month, treated, outcome, chance / (chance + control_chance) as propensity,
{% if features -%}
    predict_uplift({{ name | literal }}, features, {{ arm | literal }}) as uplift
from pair;
{%- else -%}
    uplift
from pair left join _liftdb.uplift_scores
    on customer_id = __id and experiment = {{ name | literal }} and arm = {{ arm | literal }};
{%- endif %}

create or replace temp view _uplift_usable as from _uplift_checked where uplift is not null and month is not null;

delete from _liftdb.uplift_checks
where experiment = {{ name | literal }} and arm = {{ arm | literal }} and month in (select month from _uplift_usable);

insert into _liftdb.uplift_checks
select {{ name | literal }}, {{ arm | literal }}, Cohort, Bin, Treated, Control, PredictedUplift, ActualUplift, Low, High
from decile_uplift('_uplift_usable', uplift, treated, outcome, grp := month, propensity := propensity);

select count(*), (select count(*) from _uplift_checked) - count(*), list(distinct month) from _uplift_usable
