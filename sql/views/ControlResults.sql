{% import "lib/findings.sql" as findings %}
{% set most_from_a_few = 0.5 %}
create or replace view ControlResults as
with reached as (  -- Each member whom a list contacted in the group's days, and from when.
    select number, customer_id, min(coalesce(sent, period)) as first_day
    from _liftdb.control_members join _liftdb.control_groups using (number)
        join _liftdb.list_members m using (customer_id) join _liftdb.lists l using (list)
    where not m.held_out and l.last_day >= since
    group by number, customer_id
),
planned_discounts as (  -- They stand in for a plan's real ones until it is measured.
    select list, sum(expected_spend - cost * customers) as planned from _liftdb.plan_offers group by list
),
costs as (
    select list, coalesce(sent, period) as first_day, sum(cost) as contacts,
        coalesce(sum(discounts), min(planned)) as discounts
    from _liftdb.list_results join _liftdb.lists using (list) left join planned_discounts using (list)
    group by list, sent, period
),
spent as (
    select number, through, sum(contacts) + coalesce(sum(discounts), 0) as cost, sum(discounts) as discounts,
        string_agg(list, ', ' order by list) filter (contacts is null) as without_cost
    from _liftdb.control_results join _liftdb.control_groups using (number)
        join costs on first_day between since and through
    group by number, through
),
months as (
    select r.*, since, cost, discounts, without_cost,
        case when through = max(through) over (partition by number) then hindrance end as hindrance,
        (select count(*) from reached where reached.number = r.number and first_day <= r.through) as reached
    from _liftdb.control_results r join _liftdb.control_groups using (number) left join spent using (number, through)
)
select since as Since, through as Through, customers as Customers, held_out as HeldOut,
    effect as RevenueEffect, low as RevenueLow, high as RevenueHigh,
    effect * customers as TotalRevenue, low * customers as TotalLow, high * customers as TotalHigh,
    cost as Cost, reached as Reached,
    nullif(concat_ws(' ',
        case when low is not null and largest_share > {{ most_from_a_few }}
            then 'A few large customers decide this figure: five of them cause '
                || round(100 * largest_share)::integer || '% of its uncertainty.' end,
        case when reached > 0
            then reached || ' of the group were contacted by a recorded mailing or an earlier list, so the figure '
                || 'misses some of what was added.' end,
        case when erased > 0
            then erased || ' of the group were erased and are left out. If the mailings made people ask to be erased, '
                || 'the figure may be too high or too low.' end,
        case when drawn_twice > 0
            then drawn_twice || ' customers were drawn under more than one id, and are left out of both sides.' end,
        'Later months are not measured yet. ' || hindrance
    ), '') as Note,
    coalesce({{ findings.of_revenue("low", "high") }}, 'cannot be measured') as Finding,
    discounts as Discounts, without_cost as ListsWithoutCost
from months;

{{ lib.comments("ControlResults", "One row per control group and month: what everything that was sent has added since the group's start.", {
    "Since": "The group's first day.",
    "Through": "The last day that counts: the month's, or the group's.",
    "Customers": "The customers outside the group. A new one counts from the day after their first purchase.",
    "HeldOut": "The customers in it.",
    "RevenueEffect": "What was added to each outside customer's revenue, net of refunds and adjusted for their earlier spend.",
    "RevenueLow": "The low end of its 95% interval.",
    "RevenueHigh": "The high end of its 95% interval.",
    "TotalRevenue": "RevenueEffect times Customers.",
    "TotalLow": "The low end of its 95% interval.",
    "TotalHigh": "The high end of its 95% interval.",
    "Cost": "What the lists that were sent in those days cost, with their Discounts.",
    "Reached": "The group's members whom a recorded mailing or an earlier list contacted.",
    "Note": "What to know before trusting the figure.",
    "Finding": "raised revenue, lowered revenue, no clear effect, or cannot be measured.",
    "Discounts": "The part of Cost that is plans' discounts. A plan that is not measured yet counts those it expected.",
    "ListsWithoutCost": "The names of the lists in those days that were given no cost, which Cost leaves out.",
}) }}
