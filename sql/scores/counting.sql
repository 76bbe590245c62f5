-- The same for the rule that any model must beat: rank by the number of past purchases.
select market, category, -past_purchases as position, count(*) as customers, count(o.outcome) as conversions
from ({{ rows }}) s left join _scratch.outcomes o using (category, customer_id)
where past_purchases is not null
group by all
