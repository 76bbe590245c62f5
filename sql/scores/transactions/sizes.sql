-- How many rows each category has at most.
select category, sum(customers)::bigint
from _scratch.category_features join (select market, customers from _scratch.totals) using (market)
group by category order by category
