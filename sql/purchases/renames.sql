{# Signs that ids or codes have changed and nobody has said so. `remembered` has a row of customer, category,
   past_purchases and last_purchase for each pair that was scored, under the surviving ids and codes. #}
{% from "lib/merges.sql" import with_other_ids %}
{% from "lib/suppression.sql" import is_suppressed %}

{# The table's first day may have been cut in the middle, so only later purchases must still be there. #}
{% macro last_days(remembered, first_day) %}
select customer, max(last_purchase) as day from {{ remembered }}
where last_purchase > {{ first_day | literal }}
group by customer
{% endmacro %}

{% macro present(sales, last_days) %}
select customer from {{ last_days }} semi join {{ sales }} using (customer)
{% endmacro %}

{% macro absent(last_days, present) %}
select customer, max(day) as day from {{ last_days }} anti join {{ present }} using (customer) group by customer
{% endmacro %}

{% macro count_customers(rows) %}
select count(distinct customer) from {{ rows }}
{% endmacro %}

{# Each customer and category with a purchase on one of the days on which the `absent` last bought. #}
{% macro same_day_pairs(purchases, codes, absent, cutoff) %}
select customer, category, purchases, last_day, days
from (
    select customer, category_number, count(*) as purchases, max(day) as last_day,
        list(distinct day) filter (day in (select day from {{ absent }})) as days
    from {{ purchases }} where day < {{ cutoff | literal }}
    group by customer, category_number
) join {{ codes }} using (category_number)
where days is not null
{% endmacro %}

{% macro remembered_of(remembered, pairs) %}
from {{ remembered }} semi join {{ pairs }} using (customer, category)
{% endmacro %}

{# The absent whose last purchase seems to be another id's now: that id has purchases which it did not have before.
   Where a few ids took over from far more, they stand for deleted customers, and nobody was renamed. #}
{% macro moved(absent, pairs, remembered, most_ids) %}
with before as (
    select customer, category, sum(past_purchases) as purchases, max(last_purchase) as last_day
    from {{ remembered }} group by customer, category
),
heirs as materialized (
    select customer, unnest(days) as day
    from {{ pairs }} now left join before using (customer, category)
    where now.purchases > coalesce(before.purchases, 0) or now.last_day > before.last_day
)
from {{ absent }} semi join heirs using (day)
qualify count(*) over () <= {{ most_ids }} * (select count(distinct customer) from heirs)
{% endmacro %}

{# How many ids there are, how many of them have opted out, are on a list or in the control group, and one of them. #}
{% macro relied_on(ids) %}
select count(*), count(*) filter ({{ is_suppressed("customer_id") }}),
    count(*) filter (customer_id in {{ with_other_ids("_liftdb.list_members") }}),
    count(*) filter (customer_id in {{ with_other_ids("_liftdb.control_members") }}),
    min(customer_id)
from {{ ids }}
{% endmacro %}

{# The first day of each code, in each part. #}
{% macro first_days(purchases) %}
select category_number, min(day) as day from {{ purchases }} group by category_number
{% endmacro %}

{# The remembered purchases of the codes that now have none at all. #}
{% macro of_absent_codes(remembered, sold, codes, first_day) %}
select customer, category, last_purchase as day from {{ remembered }}
where last_purchase > {{ first_day | literal }}
    and category not in (select category from {{ codes }} semi join {{ sold }} using (category_number))
{% endmacro %}

{% macro codes_now(purchases, lost) %}
select category, category_number, count(distinct customer) as buyers
from {{ purchases }} join {{ lost }} using (customer, day)
group by category, category_number
{% endmacro %}

{# An absent code, and the code that now has nearly all of its purchases and was not scored before. #}
{% macro recoded(lost, now, codes, scored, nearly_all) %}
select old.category, new.category
from (select category, count(distinct customer) as buyers from {{ lost }} group by category) old
    join (select category, category_number, sum(buyers) as buyers from {{ now }} group by all) now using (category)
    join {{ codes }} new using (category_number)
where now.buyers >= {{ nearly_all }} * old.buyers and not list_contains({{ scored | literal }}::varchar[], new.category)
order by now.buyers desc, old.category, new.category limit 1
{% endmacro %}

{# The codes that first sold in some days, and on which. #}
{% macro new_codes(first_days, since, through) %}
select category_number, min(day) as start from {{ first_days }}
group by category_number
having start between {{ since | literal }} and {{ through | literal }}
{% endmacro %}

{% macro daily(purchases, since, through) %}
select category_number, day, count(*) as purchases from {{ purchases }}
where day between {{ since | literal }} and {{ through | literal }}
group by category_number, day
{% endmacro %}

{# Each `old` code that stopped selling just as a `new` one started, with the purchases that it would have had since,
   at its share of the shop's in the days before. A stop that was plain before the day `judged_from` is no news. #}
{% macro handovers(daily, new_codes, codes, among, judged_from, limits) %}
with shop as (select day, sum(purchases) as purchases from {{ daily }} group by day),
around as (
    select start, category_number, max(day) filter (day < start) as last_day,
        sum(purchases) filter (start - day between 1 and {{ limits.days_before }}) as before,
        coalesce(sum(purchases) filter (day >= start), 0) as after
    from {{ daily }}, (select distinct start from {{ new_codes }})
    group by start, category_number
),
shares as (
    select *, before / sum(before) over own as share, share * sum(after) over own as expected
    from around window own as (partition by start)
),
stopped as (
    from shares join {{ codes }} using (category_number)
    where least(before, expected) >= {{ limits.fewest }} and after <= {{ limits.trickle }} * expected
        {% if among %}and list_contains({{ among | literal }}, category){% endif %}
),
lately as (
    select start, category_number, any_value(expected) as expected, any_value(last_day) as last_day,
        any_value(share) as share,
        coalesce(sum(share * purchases) filter (day > last_day and day < start), 0) as missed,
        coalesce(sum(share * purchases) filter (day >= start and day < {{ judged_from | literal }}), 0) as judged
    from stopped, shop
    group by start, category_number
)
select old.category_number as old, new.category_number as new, start, old.expected, old.share,
    sold.after as purchases
from lately old join {{ new_codes }} new using (start)
    join (select start, category_number as sold_number, after from around) sold using (start)
where sold_number = new.category_number and sold.after > {{ limits.trickle }} * old.expected
    and (missed < {{ limits.fewest }} or start - last_day <= {{ limits.gap }}) and judged < {{ limits.fewest }}
{% endmacro %}

{# For each handover, three kinds of buyers, and how many of each had bought the old code before: the new code's, the
   whole shop's since it started, and the old code's own in as many of its last days. They add up across parts. #}
{% macro loyalty(purchases, handovers, through, limits) %}
with spans as materialized (
    select old, new, start, start - least({{ through | literal }} - start + 1, {{ limits.days_before }})::integer
        as earlier
    from {{ handovers }}
),
own as materialized (
    select old, new, customer, bool_or(category_number = new) as buys_new,
        bool_or(category_number = old and day < earlier) as bought_earlier,
        bool_or(category_number = old and day >= earlier and day < start) as bought_last
    from {{ purchases }} join (select *, unnest([old, new]) as category_number from spans) using (category_number)
    where day <= {{ through | literal }}
    group by old, new, customer
),
visits as materialized (
    select start, customer, count(*) as purchases
    from {{ purchases }} join (select distinct start from spans) on day between start and {{ through | literal }}
    group by start, customer
)
select old, new, count(*) filter (buys_new) as new_buyers, count(*) filter (buys_new and bought_earlier) as new_loyal,
    count(*) filter (bought_last) as old_buyers, count(*) filter (bought_last and bought_earlier) as old_loyal,
    any_value(everyone) as shop_buyers, coalesce(sum(purchases) filter (bought_earlier), 0)::bigint as shop_loyal
from spans join own using (old, new) left join visits using (start, customer)
    left join (select start, sum(purchases)::bigint as everyone from visits group by start) using (start)
group by old, new
{% endmacro %}

{# The largest handover in which the buyers moved: the new code's buyers are more like the old code's than like the
   shop's. A large category has the benefit of the doubt, but among many small ones some stop by chance just as others
   start. Where more codes started than stopped, a category was split. #}
{% macro renamed(handovers, loyalty, codes, limits) %}
with shares as (
    select old, new, sum(new_buyers) as buyers
        {%- for kind in ["new", "old", "shop"] %},
        {{ lib.ratio("sum(%s_loyal)" % kind, "sum(%s_buyers)" % kind) }} as {{ kind }}_share
        {%- endfor %}
    from {{ loyalty }} group by old, new
),
heirs as (
    select *, count(*) over (partition by old) as started, count(*) over (partition by new) as stopped
    from {{ handovers }} join shares using (old, new)
    where case
        when share >= {{ limits.large }} then new_share >= least(
            (old_share + shop_share) / 2,
            old_share - {{ limits.errors }} * sqrt(old_share * (1 - old_share) * 2 / buyers)
        )
        else new_share >= greatest((old_share + shop_share) / 2, shop_share + {{ limits.proof }} * sqrt(0.25 / buyers))
    end
)
select was.category, now.category, start
from heirs join {{ codes }} was on was.category_number = old join {{ codes }} now on now.category_number = new
where started <= stopped and purchases between expected / {{ limits.volume }} and expected * {{ limits.volume }}
order by expected desc, new_share desc, now.category limit 1
{% endmacro %}
