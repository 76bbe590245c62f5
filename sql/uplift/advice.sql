{#- Store the plans' `totals`, and say in words which to follow. -#}
{% macro money(amount) -%}
case when abs({{ amount }}) < 100 then format('{:.2f}', {{ amount }}::double) else format('{:,}', round({{ amount }})::bigint) end
{%- endmacro -%}
{% set name, everyone = experiment.name | literal, "{:,}".format(population) -%}
delete from _liftdb.uplift_plans where experiment = {{ name }};

insert into _liftdb.uplift_plans by name
with named as (
    select *, array_to_string([format('{} to {:,}', send.arm, send.contacts) for send in sends], ' and ') as what,
        case policy when 'Everyone' then arm || ' to everyone' when 'Random' then arm || ' as far as the budget goes'
            else policy end as plan,
        case when policy = 'No contact' then 'contacting no one' else plan || ' (profit ' || {{ money("profit") }} || ')' end as valued_plan
    from {{ totals }}
),
rivals as (  -- A plan counts as beaten only if its figure is also lower than the one that is quoted.
    select string_agg(valued_plan, ' and ' order by profit desc, plan) filter (not is_beaten) as near,
        string_agg(valued_plan, ' and ' order by profit desc, plan) filter (is_beaten) as beaten,
        any_value(valued_plan) filter (is_best_simple) as best_simple, any_value(profit) filter (is_best_simple) as best_profit,
        count(*) filter (contacts = 0 and policy = 'Random') as too_dear, count(*) filter (contacts > 0) as affordable
    from (
        select *, not is_near_best and profit <= (select max(profit) from named where recommended) as is_beaten
        from named where policy <> 'Targeted' and not recommended
    )
),
worded as (  -- A sentence whose figures are NULL is NULL, and concat leaves it out.
    select *,
        concat(', for a {{ "predicted " if is_predicted }}profit of about ', {{ money("profit") }},
            ' (95% interval ' || {{ money("low") }} || ' to ' || {{ money("high") }} || ')', '.') as for_what,
        case when {{ population }} = 0 then 'Contact no one: none of the scored customers may be contacted.'
            when policy = 'No contact' and affordable = 0 then 'Contact no one: the budget pays for no contact.'
            when policy = 'No contact' then concat('Contact no one: no arm ', case when too_dear > 0 then 'that the budget allows ' end,
                '{{ "is predicted to repay" if is_predicted else "repaid" }} its cost on average.')
            when policy = 'Everyone' then 'Send ' || arm || ' to all {{ everyone }} customers' || for_what
            when policy = 'Random' then 'Send ' || what || ' of the {{ everyone }} customers, as the budget allows' || for_what
            else 'Send ' || what || ' of the {{ everyone }} customers, picked by the model' || for_what
        end as action,
        case when {{ population }} = 0 or affordable = 0 and policy = 'No contact' then null
            when {{ is_predicted | literal }} then 'These customers differ from the experiment''s, so its measured profits '
                || 'do not apply. The model''s prediction has no interval. '
                || 'Leave some customers alone at random, so that you can measure the real profit.'
            when policy = 'Targeted' and profit <= best_profit
                then 'That is too close to call against the best simple plan: ' || best_simple || '. Targeting is '
                || 'recommended because it comes out ahead when all of the experiment''s customers are counted. Its '
                || 'profit above rests on only some of them. Leave some customers alone at random, and measure again.'
            when policy = 'Targeted' and leads_clearly and low > 0 then 'That beats the best simple plan: ' || best_simple || '.'
            when policy = 'Targeted' then 'That probably beats the best simple plan: ' || best_simple
                || '. The lead is not certain, so leave some customers alone at random, and measure again.'
            when policy = 'No contact' then 'There is too little evidence that targeting would earn more.'
            else concat(
                case when low > 0 then 'That beats ' else 'That probably beats ' end || beaten || '. ',
                'It is too close to call against ' || near || '. '
                    || 'The best of several close plans is partly the luckiest, '
                    || 'so the profit above was already lowered by ' || {{ money("allowance") }} || '. ',
                'There is too little evidence that targeting would earn more.')
        end as comparison
    from named, rivals
),
counted as (
    {% if is_predicted -%}
    select 'The profits are the model''s predictions. They were not measured.' as rests_on
    {%- else -%}
    select format('Each arm''s average effect was measured on its own customers and those in control: {}. ',
            string_agg(format('{:,} for {}', compared, offer), ' and ' order by offer))
        || format('What targeting adds was measured on the {:,} whom the model never saw.', max(held_out)) as rests_on
    from (select offer, count(side) as compared, count(*) filter (held_out) as held_out from {{ tried }} group by offer)
    {%- endif %}
),
left_alone as (
    select format('Of all who were scored, {:,} are left alone and uncounted, since the campaign says nothing of customers like them.',
        nullif(count(distinct customer_id), 0)) as unknown
    from _liftdb.uplift_scores where experiment = {{ name }} and customer_type = 'unknown'
)
select {{ name }} as experiment, policy, arm, contacts, profit, low, high, recommended, cost, allowance, plan,
    rests_on || ' Each profit is what the plan earns from {{ everyone }} customers, beyond contacting no one.' as basis,
    case when recommended then
        {% if experiment.doubt %}'No plan can be recommended, so ContactList contacts no one. ' || {{ experiment.doubt | literal }}
        {%- else %}concat_ws(' ', action, comparison, unknown, {{ experiment.caveat | literal }}){% endif %}
    end as advice
from worded, counted, left_alone
order by policy = 'Targeted', plan_arm
