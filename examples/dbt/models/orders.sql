-- One row per purchase, without refunds: what liftdb scores from.
select
    CustomerId as customer_id,
    Date as ordered_on,
    CategoryCode as category,
    Amount as amount
from {{ source('liftdb', 'sales') }}
where Amount > 0
