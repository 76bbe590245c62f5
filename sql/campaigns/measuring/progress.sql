{# A running list's effects on each day so far. A customer's total changes only on the days of their purchases, so the
   sums of its powers are added up from those changes, and no row is needed for each customer and day. #}
{% import "lib/effects.sql" as effects %}
{% from "lib/lists.sql" import rows_of %}
{% from "lib/merges.sql" import as_read %}

{# One row per member and day with a purchase: what they spent, and whether any of it was a category that counts. #}
{% macro events(list, categories, purchases, codes, through) %}
with members as materialized (
    select customer_id, customer, current_category as category from {{ as_read(rows_of("list_members", list.name)) }}
),
own as (
    select p.*, exists (
        from members m where m.customer_id = p.customer_id
            and coalesce(m.category = p.category, m.category is null and list_contains({{ categories | literal }}::varchar[], p.category))
    ) as is_listed
    from (
        from {{ purchases }} join (select distinct customer, customer_id from members) using (customer)
            left join {{ codes }} using (category_number)
    ) p
    where day between {{ list.window.first_day | literal }} and {{ through | literal }}
)
select {{ list.name | literal }} as list, customer_id, day, coalesce(sum(amount::decimal(38, 6)), 0)::double as spent, bool_or(is_listed) as is_listed
from own group by customer_id, day
{% endmacro %}

{# The rows of _liftdb.list_progress. `critical` is the number of standard errors that each interval reaches. #}
{% macro looks(members, events, first_day, through, critical, is_lapse, has_amounts) %}
with customers as materialized (select list, customer_id, held_out, offer from {{ members }} where is_first),
totals as (
    select list, customer_id, day, unnest(['converted', 'revenue']) as measure,
        unnest([max(is_listed::integer) over so_far, sum(spent) over so_far]::double[]) as total
    from {{ events }}
    window so_far as (partition by list, customer_id order by day)
),
changes as (
    select list, held_out, offer, measure, day, sum((total > 0)::integer - (before > 0)::integer) as buyers,
        {% for power in (1, 2, 3) %}sum(pow(total, {{ power }}) - pow(before, {{ power }})) as s{{ power }}{{ ", " if not loop.last }}{% endfor %}
    from (select *, lag(total, 1, 0) over (partition by list, customer_id, measure order by day) as before from totals)
        join customers using (list, customer_id)
    group by list, held_out, offer, measure, day
),
grid as (
    from (select list, held_out, offer, count(*)::double as n from customers group by all),
        (select unnest(['converted', 'revenue']) as measure),
        (select {{ first_day | literal }} + range::integer as day from range({{ (through - first_day).days + 1 }}))
),
sums as (
    select g.*, {% for name in ("buyers", "s1", "s2", "s3") %}coalesce(sum({{ name }}) over so_far, 0) as {{ name }}{{ ", " if not loop.last }}{% endfor %}
    from grid g left join changes c
        on c.list = g.list and c.held_out = g.held_out and c.offer is not distinct from g.offer and c.measure = g.measure and c.day = g.day
    window so_far as (partition by g.list, g.held_out, g.offer, g.measure order by g.day)
),
sides as (  -- Sums of powers of the distances from the arm's mean.
    select *, s1 / n as centre, greatest(s2 - n * centre * centre, 0) as squares,
        s3 - 3 * centre * s2 + 2 * n * pow(centre, 3) as cubes, squares - (n - buyers) * centre * centre as buyers_squares
    from sums
),
_tallies as materialized (
    select row_number() over () as cohort, list, a.offer, measure, day,
        {% for side, arm in ((1, "a"), (0, "h")) -%}
        {{ arm }}.n as n{{ side }}, {{ arm }}.n as w{{ side }}, {{ arm }}.n as ww{{ side }},
        {{ arm }}.s1 as wy{{ side }}, {{ arm }}.s1 as wwy{{ side }}, {{ arm }}.s2 as wwyy{{ side }},
        {% endfor -%}
        a.squares + h.squares as squares, a.cubes + h.cubes as cubes,
        {{ lib.ratio("a.buyers_squares + h.buyers_squares", "a.buyers + h.buyers") }} as buyers_variance
    from sides a join sides h using (list, measure, day)
    where h.held_out and not a.held_out
),
_shapes as (
    select cohort, measure = 'converted' as is_binary, true as is_even, n1 + n0 as people, squares / people as spread,
        buyers_variance as buyer_spread, {{ lib.ratio("cubes", "squares") }} as slope
    from _tallies
),
{{ effects.intervals("_tallies", critical=critical | literal) }}
select list, offer, day,
    {% set ends = {"effect": "-difference", "low": "-high", "high": "-low"} if is_lapse else {"effect": "difference", "low": "low", "high": "high"} -%}
    {% for name, value in ends.items() %}min({{ value }}) filter (measure = 'converted') as {{ name }}, {% endfor %}
    {% for name, value in {"effect": "difference", "low": "low", "high": "high"}.items() -%}
    min({{ value }}) filter (measure = 'revenue' and {{ has_amounts | literal }}) as revenue_{{ name }}{{ "," if not loop.last }}
    {% endfor %}
from _intervals
group by list, offer, day
{% endmacro %}

{% macro clear(name) %}
delete from _liftdb.list_progress where list = {{ name | literal }}
{% endmacro %}

{% macro save(name, looks) %}
{{ clear(name) }};
insert into _liftdb.list_progress by name from {{ looks }} order by offer, day;
{% endmacro %}
