select count(*), count(*) filter (customer_id in (select {{ lib.text(setup.customers_id | ident) }} from _liftdb_customers))
from _scratch.customer_features
