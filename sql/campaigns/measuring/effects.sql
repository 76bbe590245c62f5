{# The evidence of what each offer does, and what udfs/plans/effects.py makes of it. #}
{% from "lib/balance.sql" import doubts %}
{% from "purchases/contacts.sql" import offer_key, was_mailed %}

{% set KINDS = ["never bought", "occasional", "regular"] %}
{% set STEPS_PER_LOG_RATE = 4 %}

{# One row per customer and category scored in the period. A regular has bought the category more often than its
   median buyer has. The kind is NULL in a set that has no purchases. #}
{% macro kinds(score_set, period) %}
{% from "lib/scores.sql" import stored %}
{% set day = period.first_day.isoformat() %}
{% set parquet = {day: (score_set.setting("parquet") or {}).get(day, {})} %}
with scored as not materialized (
    select customer_id, category, probability, past_purchases
    from {{ stored(score_set.tables, "scores", parquet) }} join {{ score_set.tables }}.segments using (period, segment)
    where period = {{ period.first_day | literal }}
),
usual as (select category, median(past_purchases) as purchases from scored where past_purchases > 0 group by category)
select customer_id, category, probability,
    case when past_purchases > purchases then {{ KINDS[2] | literal }}
        when past_purchases > 0 then {{ KINDS[1] | literal }}
        when purchases is not null then {{ KINDS[0] | literal }} end as kind
from scored left join usual using (category)
{% endmacro %}

{# A list's members, each with their kind and the rate of buying in a period that their score foretells. A member
   with no category has no kind, and the sum of their rates in all categories. #}
{% macro described(members, kinds, is_lapse) %}
with rates as materialized (
    select customer_id, category, kind,
        -ln(least(greatest({{ "probability" if is_lapse else "1 - probability" }}, 1e-4), 1 - 1e-6)) as rate
    from {{ kinds }} semi join {{ members }} using (customer_id)
    where probability is not null
),
totals as (
    select customer_id, round(sum(rate), 9) as rate
    from rates semi join (from {{ members }} where category is null) using (customer_id)
    group by customer_id
)
select m.*, r.kind as customer_kind, case when m.category is null then t.rate else r.rate end as rate
from {{ members }} m
    left join rates r on r.customer_id = m.customer_id and r.category = m.category
    left join totals t on t.customer_id = m.customer_id
{% endmacro %}

{# A running list's members, with their `outcomes` so far. #}
{% macro so_far(members, outcomes) %}
select m.* replace (o.converted as converted)
from {{ members }} m
    left join {{ outcomes }} o on o.customer_id = m.customer_id and o.category is not distinct from m.category
{% endmacro %}

{# `rows` are those of figures.rows. Outcomes from elsewhere, such as clicks, say nothing of buying. #}
{% macro tally(names, rows) %}
delete from _liftdb.list_tallies where list_contains({{ names | literal }}, list);
insert into _liftdb.list_tallies by name
with members as (
    select list, arm, case when not held_out then coalesce(offer, arm) end as offer, category, held_out,
        customer_kind as kind, exp(round({{ STEPS_PER_LOG_RATE }} * ln(rate)) / {{ STEPS_PER_LOG_RATE }}) as rate,
        case when outcome is not null then null when is_lapse then 1 - converted else converted end as bought
    from {{ rows }} join (select list, outcome from _liftdb.lists) using (list)
)
select list, arm, offer, category, kind, held_out, rate, count(*) as people, sum(bought) as buyers
from members
group by list, arm, offer, category, kind, held_out, rate, bought is null
order by all;
{% endmacro %}

{% macro mailed() %}(
    select t.*, {{ offer_key("t.offer") }} as key, l.kind = 'record' as is_recorded,
        (12 * year(coalesce(l.sent, l.period)) + month(coalesce(l.sent, l.period)))::integer as month
    from _liftdb.list_tallies t join _liftdb.lists l using (list)
    where {{ was_mailed("l") }}
){% endmacro %}

{# The tallies that compare contacted members with a fair holdout, numbered as the class Evidence needs them. #}
{% macro evidence() %}
{% set stratum = "list, arm, category, kind, rate is null" %}
with compared as (
    from {{ mailed() }}
    where buyers is not null and list not in (select list from {{ doubts() }})
    window stratum as (partition by {{ stratum }})
    qualify bool_or(held_out) over stratum and bool_or(not held_out) over stratum
        and sum(buyers) over stratum between 1 and sum(people) over stratum - 1
)
select * replace (coalesce(rate, 1) as rate),
    dense_rank() over (order by {{ stratum }}) - 1 as stratum,
    dense_rank() over (order by {{ stratum }}, held_out, key) - 1 as arm_number
from compared
order by arm_number, rate
{% endmacro %}

{% macro arms(evidence) %}
select distinct arm_number, stratum, held_out, key, category, kind, month from {{ evidence }} order by arm_number
{% endmacro %}

{% macro tallies(evidence) %}
select arm_number, rate, people, buyers from {{ evidence }} order by all
{% endmacro %}

{# The latest first guess of each offer and category. #}
{% macro guesses() %}
select {{ offer_key("offer") }}, category,
    first(first_guess order by coalesce(sent, period) desc, created_at desc, list)
from _liftdb.plan_offers join _liftdb.lists using (list)
where first_guess is not null
group by all
{% endmacro %}

{% macro keys(names) %}
select {{ offer_key("unnest(" ~ names | literal ~ ")") }}
{% endmacro %}

{# The contacts whose offer the evidence speaks for. Without a name, only their category says that two lists sent the
   same thing. Nothing says what another tool's mailing was. #}
{% macro contacted_cells(evidence) %}
select distinct list, key, category, kind, month
from {{ mailed() }} m
    semi join (select distinct key, category from {{ evidence }} where not held_out) e
        on e.key = m.key and (m.key != '' or e.category is not distinct from m.category)
where not held_out and not is_recorded
order by all
{% endmacro %}

{# One row per tested offer and category, for each kind and for 'all'. `kinds` and `weights` say what the row averages
   over: each kind counts by the purchases that its contacted members were expected to make anyway. #}
{% macro summaries(evidence) %}
with holdouts as (select stratum, sum(people) as held from {{ evidence }} where held_out group by stratum),
arms as (
    select key, category, kind, list, month, stratum, min(offer) as offer, sum(people) as contacted,
        round(sum(people * rate), 6) as weight
    from {{ evidence }} where not held_out group by all
),
by_kind as (
    select key, category, kind, list(distinct list) as lists, sum(contacted) as contacted, sum(held) as held,
        round(sum(weight), 6) as weight
    from arms join holdouts using (stratum) group by all
),
spellings as (select key, first(offer order by month desc, list) as offer from arms group by key),
summaries as (
    select key, category, 'all' as kind, list(b.kind order by b.kind) as kinds, list(weight order by b.kind) as weights,
        len(list_distinct(flatten(list(lists)))) as lists, sum(contacted) as contacted, sum(held) as held
    from by_kind b group by key, category
    union all
    select key, category, kind, [kind], [1], coalesce(len(lists), 0), coalesce(contacted, 0), coalesce(held, 0)
    from (select distinct key, category from by_kind where kind is not null)
        cross join (select unnest({{ KINDS | literal }}) as kind)
        left join by_kind using (key, category, kind)
)
select key, kinds, weights, offer, category, kind, lists, contacted, held
from summaries join spellings using (key)
order by key, category, kind
{% endmacro %}

{% macro clear() %}
delete from _liftdb.list_effects;
delete from _liftdb.offer_effects;
{% endmacro %}

{% macro save(table, rows) %}
insert into _liftdb.{{ table }} from {{ rows }}
{% endmacro %}
