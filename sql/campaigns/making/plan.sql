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

{# One row per customer and offer that they may get. `bases` are those that some offer has. #}
{% macro choices(asked, offers, bases, by_offer, length) %}
{% set is_asked = "a.number = o.number" if by_offer else "true" %}
{% set who = "a.customer_id, a.held_out, a.place, o.number, o.cost" %}
{% if "own model" in bases -%}
select {{ who }}, null::double as p0, own_gain - cost as gain, cost as spend from {{ asked }} a join {{ offers }} o on {{ is_asked }}
where isfinite(own_gain)
{%- else -%}
with predicted as (
    {% if "assumption" in bases -%}
    select {{ who }}, o.value, o.discount, o.is_amount,
        {{ expected("s.Probability", "null::double", "'purchase'", length | literal) }} as p0, 1 - pow(1 - p0, 1 + o.increase) as p1
    from CustomerScores s join {{ offers }} o on o.category = s.CategoryCode and o.basis = 'assumption'
        join {{ asked }} a on a.customer_id = s.CustomerId and {{ is_asked }}
    where s.Probability is not null
    {%- endif %}
    {{ "union all" if bases | length > 1 }}
    {% if "experiment" in bases -%}
    select {{ who }}, o.value, o.discount, o.is_amount, s.baseline as p0, s.baseline + s.uplift as p1
    from _liftdb.uplift_scores s join {{ offers }} o on o.experiment::varchar = s.experiment and o.arm::varchar = s.arm
        join {{ asked }} a on a.customer_id = s.customer_id and {{ is_asked }}
    where s.customer_type != 'unknown'
    {%- endif %}
)
select customer_id, held_out, place, number, cost, case when not is_amount then p0 end as p0,
    (value - discount) * p1 - value * predicted.p0 - cost as gain, cost + discount * greatest(p1, 0) as spend
from predicted
{%- endif %}
{% endmacro %}

{# Each offer that some of its customers cannot get, with how many. #}
{% macro unscored(asked, choices, offers) %}
with wanted as (select number, count(distinct place) as customers from {{ asked }} group by number),
valued as (select number, count(*) as customers from {{ choices }} group by number)
select offer, wanted.customers - coalesce(valued.customers, 0) as missing
from {{ offers }} o join wanted on coalesce(wanted.number, o.number) = o.number left join valued on valued.number = o.number
where missing > 0 order by offer
{% endmacro %}

{# The plan's rows, as members.scored takes them. #}
{% macro chosen(choices, plan, offers) %}
select row_number() over (order by customer_id, o.offer) as _row, customer_id, o.category, o.offer as arm, held_out,
    null::varchar as offer, null::double as uplift, p0 as foretold, o.cost, o.discount::double as discount, number, gain, spend
from {{ choices }} c semi join {{ plan }} using (place, number) join {{ offers }} o using (number)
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

{# The plan's rows of _liftdb.plan_offers. #}
{% macro planned(name, offers, chosen, plan) %}
{% macro total(value) %}coalesce(sum(({{ value }})::decimal(38, 12)) filter (not held_out), 0)::double{% endmacro %}
with totals as (
    select number, count(*) filter (not held_out) as customers, count(*) filter (held_out) as held,
        {{ total("spend") }} as spend, {{ total("gain") }} as gain, {{ total("greatest(-gain, 0)") }} as loss
    from {{ chosen }} group by number
),
priced as (
    select *, {{ plan.offer_prices | literal }}[number + 1] as price, coalesce(customers, 0) as contacted
    from {{ offers }} left join totals using (number)
)
select {{ name | literal }} as list, offer, category, basis, cost, value, is_amount,
    contacted as customers, coalesce(held, 0) as held_out, round(coalesce(spend, 0), 6) as expected_spend,
    round(coalesce(gain, 0), 6) as expected_gain, round(coalesce(loss, 0), 6) as loss,
    case when price < 0 then 'MinCustomers' when price > 0 or contacted = max_customers then 'MaxCustomers'
        when contacted = min_customers and contacted > 0 then 'MinCustomers'
        when {{ plan.budget_price | literal }} > 0 and (cost > 0 or discount > 0) then 'budget' end as limited_by
from priced
{% endmacro %}

{% macro save_offers(planned) %}
insert into _liftdb.plan_offers by name from {{ planned }} order by offer
{% endmacro %}
