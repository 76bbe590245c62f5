{#- Store the `plans` as totals for the population, and say in words which to follow. -#}
{% import "lib/profit.sql" as profit -%}
{% macro money(amount) -%}
case when abs({{ amount }}) < 100 then format('{:.2f}', {{ amount }}::double) else format('{:,}', round({{ amount }})::bigint) end
{%- endmacro -%}
{% set name, everyone = experiment.name | literal, "{:,}".format(population) -%}
delete from _liftdb.uplift_plans where experiment = {{ name }};

insert into _liftdb.uplift_plans by name
with picked as (  -- The targeted plan's contacts: the scored customers' or, with none scored, the held-out rows' scaled.
    select arm, count(*) as contacts from {{ targeted }} where contact group by arm
    union all
    select arm, round(count(*) / any_value(everyone) * {{ population }})
    from {{ ranked }}, (select fraction from _liftdb.uplift_policies where experiment = {{ name }} and chosen)
    where held_out and reached <= round(fraction * everyone) and not exists (from {{ targeted }})
    group by arm
),
sends as (
    select '' as plan_arm, 'Targeted' as policy, arm, contacts::bigint as contacts, cost
    from picked join _liftdb.uplift_terms using (arm) where experiment = {{ name }}
    union all
    select plan_arm, policy, arm, least({{ profit.contacts("budget", "cost") }}, {{ population }})::bigint, cost
    from {{ plans }} join _liftdb.uplift_terms on arm = plan_arm where experiment = {{ name }}
),
sized as (
    select plan_arm, policy, sum(contacts) as contacts, sum(contacts * cost) as cost,
        case when count(*) = 1 then any_value(arm) end as arm,
        string_agg(format('{} to {:,}', arm, contacts), ' and ' order by arm) as what
    from sends group by plan_arm, policy
),
totals as (
    select * replace (coalesce(contacts, 0) as contacts, coalesce(cost, 0) as cost, allowance * {{ population }} as allowance),
        (earnings - plans.allowance) * {{ population }} as profit, profit - margin * {{ population }} as low,
        (earnings + margin) * {{ population }} as high,
        case policy when 'Everyone' then arm || ' to everyone' when 'Random' then arm || ' as far as the budget goes'
            else policy end as plan,
        case when policy = 'No contact' then 'contacting no one' else plan || ' (profit ' || {{ money("profit") }} || ')' end as valued_plan
    from {{ plans }} as plans left join sized using (policy, plan_arm)
),
rivals as (
    select string_agg(valued_plan, ' and ' order by profit desc, plan) filter (is_near_best) as near,
        string_agg(valued_plan, ' and ' order by profit desc, plan) filter (not is_near_best) as beaten,
        any_value(valued_plan) filter (is_best_simple) as best_simple
    from totals where policy <> 'Targeted' and not recommended
),
worded as (  -- A sentence whose figures are NULL is NULL, and concat leaves it out.
    select *, concat(', for a profit of about ', {{ money("profit") }},
            ' (95% interval ' || {{ money("low") }} || ' to ' || {{ money("high") }} || ')', '. ') as for_what,
        concat(
            case policy
                when 'No contact' then 'Contact no one: no arm repaid its cost on average. '
                when 'Everyone' then 'Send ' || arm || ' to all {{ everyone }} customers' || for_what
                when 'Random' then 'Send ' || what || ' of the {{ everyone }} customers, as the budget allows' || for_what
                else coalesce('Send ' || what || ' of the {{ everyone }} customers, picked by the model' || for_what,
                    'Contact no one: targeting pays, but the model picks none of the scored customers. ') end,
            case when policy = 'Targeted' and leads_clearly then 'That beats the best simple plan: ' || best_simple || '.'
                when policy = 'Targeted' then 'That probably beats the best simple plan: ' || best_simple
                    || '. The lead is not certain, so keep a holdout.'
            else concat(
                case when policy <> 'No contact' then 'That beats ' || beaten || '. ' end,
                case when policy <> 'No contact' then 'It is too close to call against ' || near || ', so '
                    || {{ money("allowance") }} || ' is taken off its profit for luck. ' end,
                'There is too little evidence that targeting would earn more.') end
        ) as sentence
    from totals, rivals
),
counted as (
    select format('Each arm''s average effect rests on {:,} rows of the experiment, and what targeting adds rests on the '
        || '{:,} that were held out. Profits are beyond contacting no one, for {{ everyone }} customers.',
        count(*), count(*) filter (held_out)) as basis
    from {{ ranked }}
)
select {{ name }} as experiment, policy, arm, contacts, profit, low, high, recommended, cost, allowance, plan, basis,
    case when recommended then
        {% if experiment.doubt %}'No plan can be recommended, so ContactList contacts no one. ' || {{ experiment.doubt | literal }}
        {%- else %}concat_ws(' ', sentence, {{ experiment.caveat | literal }}){% endif %}
    end as advice
from worded, counted
order by policy = 'Targeted', plan_arm
