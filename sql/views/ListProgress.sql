{% import "lib/findings.sql" as findings %}
{% from "lib/balance.sql" import doubts %}
create or replace view ListProgress as
select list as List, offer as Arm, day as Day, effect as Effect, low as Low, high as High,
    revenue_effect as RevenueEffect, revenue_low as RevenueLow, revenue_high as RevenueHigh, (day - sent + 1)::integer as Days,
    case when d.doubt is not null then 'in doubt' else {{ findings.standing("low", "high", "target") }} end as Standing
from _liftdb.list_progress join _liftdb.lists using (list) left join {{ doubts() }} d using (list);

{{ lib.comments("ListProgress", "One row per running dated list, drawn arm and wholly loaded day. An arm's intervals all hold together 99 times in 100, so it is safe to look every day.", {
    "List": "The list's name.",
    "Arm": "The offer, for a list that was split with --arm.",
    "Day": "The last day whose purchases count in this row.",
    "Effect": "The contacted's conversion rate so far, less the holdout's.",
    "Low": "The low end of its interval.",
    "High": "The high end of its interval.",
    "RevenueEffect": "The same for each customer's spend, on all categories.",
    "RevenueLow": "The low end of its interval.",
    "RevenueHigh": "The high end of its interval.",
    "Days": "How many days count, that of the send included.",
    "Standing": "By Effect: ahead, behind, too early to call, or in doubt. In a lapse set, ahead means fewer lapses.",
}) }}
