select *,
    (row_number() over (partition by segment order by raw_score desc, customer_id))::integer as rank,
    (count(*) over (partition by segment order by raw_score desc))::integer as reached,
    (count(*) over (partition by segment))::integer as size
from ({{ rows }})
