-- The same for the rule that any model must beat: rank by the number of past purchases.
select market, category, position, customers, conversions
from (
    select segment, -past_purchases as position, count(*) as customers, count(o.outcome) as conversions
    from (select segment, customer_id, past_purchases from ({{ rows }}) where past_purchases is not null)
        join {{ segments }} using (segment) left join _scratch.outcomes o using (category, customer_id)
    group by all
) join {{ segments }} using (segment)
