{# A plan's choices and their worth. With p0 the chance of converting without an offer, and p1 with it:
       gain = (Value - Discount) * p1 - Value * p0 - Cost        spend = Cost + Discount * p1 #}
{% from "lib/lists.sql" import expected %}

{% macro offer_cells(rows, columns) %}
select {% for column in columns %}{{ "nullif(trim(%s), '')" % lib.text(column | ident) if column else "null" }}{{ ", " if not loop.last }}{% endfor %}
from {{ rows }}
{% endmacro %}

{# An outcome is unwanted if it is a list's lapse, or if the experiment's policy gave it a value below 0. #}
{% macro arms(experiment) %}
select arm, coalesce(is_amount, false),
    coalesce(has_scored_ids, false) and exists (from _liftdb.uplift_scores s where s.experiment = a.experiment and s.arm = a.arm),
    doubt, caveat,
    source in (select 'list ' || list from _liftdb.lists where target = 'lapse' and outcome is null)
        or experiment in (select experiment from _liftdb.uplift_policies where value < 0) as is_unwanted
from _liftdb.uplift_arms a join _liftdb.experiments using (experiment) where experiment = {{ experiment | literal }} order by arm
{% endmacro %}

{# The eligible customers' rows. With an Offer column, there is one for each offer, and a blank in it stands for all. #}
{% macro asked(rows, columns, places, offers) %}
with given as (
    select {{ lib.text(columns.CustomerId | ident) }} as customer_id,
        {{ "trim(%s)" % lib.text(columns.Offer | ident) if columns.Offer else "null::varchar" }} as named,
        {{ columns.Gain | ident if columns.Gain else "null" }}::double as own_gain
    from {{ rows }}
    {% if columns.Contact %}where {{ lib.flag(columns.Contact | ident) }} is distinct from 0{% endif %}
)
{% if columns.Offer -%}
, named as (
    select customer_id, own_gain, number, case when number is null then named end as unknown
    from given left join {{ offers }} on lower(offer) = lower(named) where named is not null
    union all
    select customer_id, own_gain, number, null from given, {{ offers }} where named is null
)
select distinct * from named join {{ places }} using (customer_id)
{%- else -%}
select distinct customer_id, own_gain, null::integer as number, held_out, place from given join {{ places }} using (customer_id)
{%- endif %}
{% endmacro %}

{% macro unknown_offers(asked) %}
select unknown from {{ asked }} where unknown is not null order by unknown limit 1
{% endmacro %}

{% macro two_gains(asked) %}
select min(customer_id) from (select customer_id from {{ asked }} group by customer_id, number having count(own_gain) > 1)
{% endmacro %}

{% macro chance_with(log_ratio) %}(1 - pow(1 - p0, exp({{ log_ratio }}))){% endmacro %}
{% macro gain_at(p1) %}((value - discount) * {{ p1 }} - value * p0 - cost){% endmacro %}

{# One row per customer and offer that they may get. `bases` are those that some offer has. `gain` is by the best
   estimate of the effect, and `hope` by the hopeful one. `low` and `high` are at the ends of the effect's interval.
   A tested offer has `test_error` in their place: that of its experiment's average effect, in money. #}
{% macro choices(asked, offers, kinds, effects, bases, by_offer, length) %}
{% set is_asked = "a.number = o.number" if by_offer else "true" %}
{% set who = "a.customer_id, a.held_out, a.place, o.number, o.cost" %}
{% if "own model" in bases -%}
select {{ who }}, null::double as chance, own_gain - cost as gain, gain as hope, cost as spend,
    null::double as low, null::double as high, null::double as test_error
from {{ asked }} a join {{ offers }} o on {{ is_asked }}
where isfinite(own_gain)
{%- else -%}
with predicted as (
    {% if "assumption" in bases -%}
    select {{ who }}, o.value, o.discount, o.is_amount,
        {{ expected("s.probability", "null::double", "'purchase'", length | literal) }} as p0,
        {{ chance_with("log_ratio") }} as p1, {{ chance_with("hoped") }} as hoped_p1,
        {{ chance_with("log_ratio - " ~ lib.z95 ~ " * error") }} as low_p1,
        {{ chance_with("log_ratio + " ~ lib.z95 ~ " * error") }} as high_p1, null::double as test_error
    from {{ kinds }} s
        join {{ offers }} o on o.category = s.category and o.basis = 'assumption'
        join {{ effects }} e on e.number = o.number and e.kind is not distinct from s.kind
        join {{ asked }} a on a.customer_id = s.customer_id and {{ is_asked }}
    where s.probability is not null
    {%- endif %}
    {{ "union all" if bases | length > 1 }}
    {% if "experiment" in bases -%}
    select {{ who }}, o.value, o.discount, o.is_amount, s.baseline as p0, s.baseline + s.uplift as p1, p1 as hoped_p1,
        p1 as low_p1, p1 as high_p1, abs(o.value - o.discount) * (t.high - t.low) / 2 as test_error
    from _liftdb.uplift_scores s join _liftdb.uplift_arms t using (experiment, arm)
        join {{ offers }} o on o.experiment::varchar = s.experiment and o.arm::varchar = s.arm
        join {{ asked }} a on a.customer_id = s.customer_id and {{ is_asked }}
    where s.customer_type != 'unknown'
    {%- endif %}
)
select customer_id, held_out, place, number, cost, case when not is_amount then p0 end as chance,
    {{ gain_at("p1") }} as gain, {{ gain_at("hoped_p1") }} as hope, cost + discount * greatest(p1, 0) as spend,
    {{ gain_at("low_p1") }} as low, {{ gain_at("high_p1") }} as high, test_error
from predicted
{%- endif %}
{% endmacro %}

{% macro hopeful(choices) %}
select place, number, hope as gain, spend from {{ choices }}
{% endmacro %}

{# Each offer that some of its customers cannot get, with how many. #}
{% macro unscored(asked, choices, offers) %}
with wanted as (select number, count(distinct place) as customers from {{ asked }} group by number),
valued as (select number, count(*) as customers from {{ choices }} group by number)
select offer, wanted.customers - coalesce(valued.customers, 0) as missing
from {{ offers }} o join wanted on coalesce(wanted.number, o.number) = o.number left join valued on valued.number = o.number
where missing > 0 order by offer
{% endmacro %}

{# The choices that are in the plan, or in the safe plan, which goes by the best estimates and tries nothing. #}
{% macro valued(choices, plan, safe_plan) %}
with taken as (
    select place, number, bool_or(not is_safe) as is_chosen, bool_or(is_safe) as is_safe
    from (select *, false as is_safe from {{ plan }} union all select *, true from {{ safe_plan }})
    group by place, number
)
from {{ choices }} join taken using (place, number)
{% endmacro %}

{# The plan's rows, as members.scored takes them. #}
{% macro chosen(valued, offers) %}
select row_number() over (order by customer_id, o.offer) as _row, customer_id, o.category, o.offer as arm, held_out,
    null::varchar as offer, null::double as uplift, chance as foretold, o.cost, o.discount::double as discount
from {{ valued }} join {{ offers }} o using (number)
where is_chosen
{% endmacro %}

{% macro contacts(rows) %}
select count(*) from {{ rows }} where not held_out
{% endmacro %}

{# How many offers to send are in a category that the query did not give for their customer. #}
{% macro strays(rows, id, category, chosen) %}
select count(*) from {{ chosen }} m
anti join {{ rows }} q on {{ lib.text("q." ~ id | ident) }} = m.customer_id and {{ lib.text("q." ~ category | ident) }} = m.category
where not m.held_out
{% endmacro %}

{# How far a period's rate of buying may be from the scores, as a standard deviation of its log. #}
{% set SCORE_ERROR = 0.1 %}

{# The plan's rows of _liftdb.plan_offers. An offer's interval joins the error of its effect with that of the chances
   that the effect acts on. An experiment knows less of a few customers than of all whom it speaks for. The cost of
   learning is what the safe plan would gain beyond this one. The offers share that cost in proportion to what is hoped
   of their extra contacts. #}
{% macro planned(name, offers, effects, valued, plan) %}
{% macro total(value, condition="is_chosen") -%}
coalesce(sum(({{ value }})::decimal(38, 12)) filter (not held_out and {{ condition }}), 0)::double
{%- endmacro %}
with totals as (
    select number, count(*) filter (is_chosen and not held_out) as customers,
        count(*) filter (is_chosen and held_out) as held,
        {{ total("spend") }} as spend,
        {{ total("gain") }} as gain,
        {{ total("-gain", "is_chosen and hope < 0") }} as loss,
        {{ total("gain - least(low, high)") }} as below,
        {{ total("greatest(low, high) - gain") }} as above,
        {{ total("test_error") }} as test_error,
        {{ total("gain", "is_safe") }} as safe_gain,
        {{ total("abs(hope - gain)", "is_chosen and not is_safe") }} as extra_hope
    from {{ valued }} group by number
),
spoken_for as (
    select number, count(*) as known from _liftdb.uplift_scores s
        join {{ offers }} o on o.experiment::varchar = s.experiment and o.arm::varchar = s.arm
    where customer_type != 'unknown' group by number
),
priced as (
    select *, {{ plan.offer_prices | literal }}[number + 1] as price, coalesce(customers, 0) as contacted,
        pow({{ lib.z95 }} * {{ SCORE_ERROR }} * (gain + cost * customers), 2)
            + coalesce(pow(test_error, 2) * {{ lib.ratio("known", "customers") }}, 0) as other_errors,
        greatest(sum(safe_gain - gain) over (), 0)
            * {{ lib.ratio("extra_hope", "sum(extra_hope) over ()") }} as learning
    from {{ offers }} left join totals using (number) left join spoken_for using (number)
        join (select distinct number, is_tested from {{ effects }}) using (number)
)
select {{ name | literal }} as list, offer, category, cost, value, is_amount, increase::double as first_guess,
    case when basis = 'assumption' and is_tested then 'learned' else basis end as basis,
    contacted as customers, coalesce(held, 0) as held_out, round(coalesce(spend, 0), 6) as expected_spend,
    round(coalesce(gain, 0), 6) as expected_gain, round(coalesce(loss, 0), 6) as loss,
    {% for name, sign, side in [("low", "-", "below"), ("high", "+", "above")] -%}
    case when basis != 'own model'
        then round(coalesce(gain {{ sign }} sqrt(pow({{ side }}, 2) + other_errors), 0), 6) end
            as expected_gain_{{ name }},
    {% endfor -%}
    round(coalesce(learning, 0), 6) as learning_cost,
    case when price < 0 then 'MinCustomers' when price > 0 or contacted = max_customers then 'MaxCustomers'
        when contacted = min_customers and contacted > 0 then 'MinCustomers'
        when {{ plan.budget_price | literal }} > 0 and (cost > 0 or discount > 0) then 'budget' end as limited_by
from priced
{% endmacro %}

{% macro save_offers(planned) %}
insert into _liftdb.plan_offers by name from {{ planned }} order by offer
{% endmacro %}
