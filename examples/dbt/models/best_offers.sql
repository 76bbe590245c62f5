-- One row per customer: the category in which they stand out most.
select
    CustomerId as customer_id,
    CategoryCode as category,
    LiftScore as lift_score
from {{ source('liftdb', 'CustomerScores') }}
where LiftScore is not null
qualify row_number() over (partition by CustomerId order by LiftScore desc, CategoryCode) = 1
