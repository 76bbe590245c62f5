{% from "lib/report.sql" import fewest_customers %}
-- One row per tenth of the customers who were valued last, the most valuable first. Everyone counts, even those who
-- must not be contacted. AtRisk is each customer's past spend, times their chance of not returning.
with ranked as (
    select *, ntile(10) over (order by ExpectedSpend desc, CustomerId) as Tenth
    from ValueHistory where Period = (select max(Period) from ValueHistory)
)
select strftime(Period, '%-d %B %Y') as Since, Tenth, count(*) as Customers,
    round(sum(ExpectedSpend), 2) as ExpectedSpend, round(sum(PastSpend), 2) as PastSpend,
    round(sum(PastSpend * (1 - ReturnChance)), 2) as AtRisk, round(avg(ReturnChance), 4) as ReturnChance,
    round({{ lib.ratio("sum(ranked.ExpectedSpend)", "sum(sum(ranked.ExpectedSpend)) over ()") }}, 4) as Share
from ranked
group by Period, Tenth
qualify min(count(*)) over () >= {{ fewest_customers }}
order by Tenth
