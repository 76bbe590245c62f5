{% set most_from_a_few = 0.5 %}
create or replace view ControlResults as
with reached as (  -- Each member whom a list contacted in the group's days, and from when.
    select number, customer_id, min(coalesce(sent, period)) as first_day
    from _liftdb.control_members join _liftdb.control_groups using (number)
        join _liftdb.list_members m using (customer_id) join _liftdb.lists l using (list)
    where not m.held_out and l.last_day >= since
    group by number, customer_id
),
months as (
    select r.*, since, case when through = max(through) over (partition by number) then hindrance end as hindrance,
        (select count(*) from reached where reached.number = r.number and first_day <= through) as reached,
        (
            select sum(cost) from _liftdb.list_results join _liftdb.lists using (list)
            where coalesce(sent, period) between since and through
        ) as cost
    from _liftdb.control_results r join _liftdb.control_groups using (number)
)
select since as Since, through as Through, customers as Customers, held_out as HeldOut,
    effect as RevenueEffect, low as RevenueLow, high as RevenueHigh,
    effect * customers as TotalRevenue, low * customers as TotalLow, high * customers as TotalHigh, cost as Cost, reached as Reached,
    nullif(concat_ws(' ',
        case when low is not null and largest_share > {{ most_from_a_few }}
            then 'A few large customers decide this figure: five of them make ' || round(100 * largest_share)::integer || '% of its variance.' end,
        case when reached > 0
            then reached || ' of the group were contacted by a recorded mailing or an earlier list, so the figure misses some of what was added.' end,
        case when erased > 0
            then erased || ' of the group were erased and are left out, which may tilt the figure if the mailings moved people to ask for it.' end,
        case when drawn_twice > 0
            then drawn_twice || ' customers were drawn under more than one id, and are left out of both sides.' end,
        'Later months are not measured yet. ' || hindrance
    ), '') as Note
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
    "Cost": "The Cost of the lists sent in those days, where they have one.",
    "Reached": "The group's members whom a recorded mailing or an earlier list contacted.",
    "Note": "What to know before trusting the figure.",
}) }}
