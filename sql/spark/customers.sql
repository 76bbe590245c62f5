-- The columns of the customer table that scoring reads, as text under plain names, to be dealt into buckets.
select {{ lib.text(setup.customers_id | ident) }} as customer_id,
    [{% for column in columns %}{{ lib.text(column | ident) }}{{ ", " if not loop.last }}{% endfor %}]::varchar[] as fields
from {{ rows }}
where {{ lib.text(setup.customers_id | ident) }} is not null
