{# The one test of whether two arms are alike, which is `tested`. Experiments use it in uplift/balance.sql.

   The rest of this file asks it whether a list's holdout is a fair comparison. Each drawn arm is set against the
   holdout in three ways: the `split` of the customers, their `scores`, and the `reach` of each other list in the same
   days. The results are the rows of _liftdb.list_balance. #}
{% from "lib/lists.sql" import overlap %}

{# The chance that one test doubts a fair list. A list's arms share it, and so do the lists that overlap it. #}
{% set FALSE_DOUBT_CHANCE = 0.005 %}

{# _tested: the rows of `sums` with a two-sided p_value. Each has a sum's `excess` over what was expected of it, its
   `variance` and `skewness`, and the `step` in which it moves. This is a z-test with a continuity correction, in which
   the long tail of a skewed sum is taken as a gamma's (Wilson and Hilferty 1931). A sum that cannot vary has no row. #}
{% macro tested(sums) %}
_standardized as (
    select *, sign(excess) * greatest(abs(excess) - step / 2, 0) / sqrt(variance) as z
    from {{ sums }} where variance > 1e-12
),
_deviates as (
    select *, case when z * skewness > 1e-6
        then least(abs(z), abs(6 / skewness * (cbrt(1 + skewness * z / 2) - 1) + skewness / 6))
        else abs(z) end as deviate
    from _standardized
),
_tested as (select *, 2 * {{ lib.normal_tail("deviate") }} as p_value from _deviates)
{% endmacro %}

{# The same as rows of _liftdb.list_balance. #}
{% macro p_values(sums) %}
{{ tested(sums) }}
select list, offer, test, other, false as is_other_dropped, seen, compared_with, p_value from _tested
{% endmacro %}

{# The skewness of the sum of a value over an arm of `n1` customers, drawn at random from n1 + n0.
   `second` and `third` are the value's central moments. #}
{% macro skewness_when_drawn(second, third) -%}
{{ lib.ratio(third ~ " * (n0 - n1) * sqrt((n1 + n0 - 1) / (n1 * n0))", "pow(" ~ second ~ ", 1.5) * (n1 + n0 - 2)") }}
{%- endmacro %}

{# The columns that `tested` needs for that sum, from the arm's mean, `seen`, and the other's, `compared_with`. #}
{% macro when_drawn(second, third) -%}
(seen - compared_with) * n1 * n0 / (n1 + n0) as excess,
{{ second }} * n1 * n0 / (n1 + n0 - 1) as variance,
{{ skewness_when_drawn(second, third) }} as skewness
{%- endmacro %}

{# The columns that `tested` needs for a split of `size` customers, of whom the share `seen` fell on one side. #}
{% macro when_split(size, seen, planned) -%}
{{ size }} * ({{ seen }} - {{ planned }}) as excess,
{{ size }} * {{ planned }} * (1 - {{ planned }}) as variance,
(1 - 2 * {{ planned }}) / sqrt(variance) as skewness
{%- endmacro %}

{% macro of_draw(lists, members) %}
with customers as (
    select list, bool_or(held_out) as held_out, min(offer) as offer, sum(coalesce(probability, added)) as score
    from {{ members }} group by list, customer_id
),
arms as (
    select list, holdout / (holdout + (1 - holdout) / coalesce(len(offers), 1)) as planned, unnest(coalesce(offers, [null])) as offer
    from {{ lists }} where holdout > 0
),
paired as (
    select a.*, held_out, score, score - avg(score) over (partition by list, a.offer) as distance
    from arms a join customers c using (list)
    where held_out or c.offer is not distinct from a.offer
),
scores as (
    select list, offer, count(score) filter (not held_out)::double as n1, count(score) filter (held_out)::double as n0,
        avg(score) filter (not held_out) as seen, avg(score) filter (held_out) as compared_with,
        avg(pow(distance, 2)) as second, avg(pow(distance, 3)) as third
    from paired group by list, offer
),
sums as (
    select list, offer, 'split' as test, null::varchar as other, avg(held_out::integer) as seen, planned as compared_with, 1 as step,
        {{ when_split("count(*)", "seen", "planned") }}
    from paired group by list, offer, planned
    union all by name
    select list, offer, 'scores' as test, seen, compared_with, 0 as step, {{ when_drawn("second", "third") }}
    from scores where n1 > 0 and n0 > 0
),
{{ p_values("sums") }}
{% endmacro %}

{# The tests of reach, both ways, between these lists and every stored one that overlaps them. #}
{% macro of_reach(lists) %}
with pairs as materialized (select a.list, b.list as other from {{ lists }} a join _liftdb.lists b on {{ overlap("a", "b") }}),
own as materialized (
    select list, customer_id, held_out, offer from _liftdb.list_members where is_first and list in (select list from pairs)
),
met as materialized (
    select own.list, own.held_out, own.offer, m.list as other, m.held_out as other_held_out, m.offer as other_offer, count(*) as customers
    from _liftdb.list_members m join own using (customer_id)
    where m.is_first and m.list in (select other from pairs)
    group by all
),
reached as (
    select list, other, held_out, offer, sum(customers) as reached
    from (
        from met semi join pairs using (list, other)
        union
        select other, other_held_out, other_offer, list, held_out, offer, customers from met semi join pairs using (list, other)
    )
    where not other_held_out
    group by all
),
sizes as materialized (
    select list, held_out, offer, count(*)::double as size from _liftdb.list_members
    where is_first and list in (select list from reached) group by all
),
counts as (
    select arm.list, arm.offer, r.other, arm.size as n1, holdout.size as n0,
        coalesce(sum(reached) filter (not r.held_out and r.offer is not distinct from arm.offer), 0) / n1 as seen,
        coalesce(sum(reached) filter (r.held_out), 0) / n0 as compared_with,
        (seen * n1 + compared_with * n0) / (n1 + n0) as share
    from sizes arm join sizes holdout using (list) join reached r using (list)
    where holdout.held_out and not arm.held_out
    group by arm.list, arm.offer, r.other, arm.size, holdout.size
),
sums as (
    select list, offer, 'reach' as test, other, seen, compared_with, 1 as step,
        {{ when_drawn("greatest(share * (1 - share), 0)", "share * (1 - share) * (1 - 2 * share)") }}
    from counts
),
{{ p_values("sums") }}
{% endmacro %}

{% macro percent(share) %}round(100 * {{ share }}, 1) || '%'{% endmacro %}

{# One row per list in doubt, with the reason of each test that it failed. Of several other lists, it names the plainest. #}
{% macro doubts() %}(
    with failed as (
        select *, case when offer is null then 'its contacted customers' else 'its arm ' || offer end as arm
        from _liftdb.list_balance
        qualify p_value * count(*) over (partition by list, test) < {{ FALSE_DOUBT_CHANCE }}
    ),
    reasons as (
        select list, test, first(case test
            when 'split' then 'The holdout is ' || {{ percent("seen") }} || ' of the customers'
                || coalesce(' in it and the arm ' || offer, '') || ', where ' || {{ percent("compared_with") }} || ' was planned.'
            when 'scores' then 'Before any contact, the scores expected ' || round(100 * seen, 2)
                || ' conversions per 100 from ' || arm || ', but ' || round(100 * compared_with, 2)
                || ' per 100 from its holdout.'
            else 'The list “' || other || '”' || case when is_other_dropped then ', since dropped,' else '' end
                || ' contacted '
                || {{ percent("compared_with") }} || ' of this list''s holdout, but '
                || {{ percent("seen") }} || ' of ' || arm || '.'
        end order by p_value, other, offer) as reason
        from failed group by list, test
    )
    select list, string_agg(reason, ' ' order by test)
        || ' That gap is too large to be chance, so comparing the two groups would not show what this list did.'
        as doubt
    from reasons group by list
){% endmacro %}
