-- The user's customer table as it was when the current month was published. It gains that table's columns.
create table _liftdb.customers (customer_id varchar);
