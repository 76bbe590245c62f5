-- One row per checked month, customer and category whose outcome is 1 or unknown. No row means 0,
-- so that recording a month's outcomes never rewrites its scores.
create table _liftdb.outcomes (month date, category varchar, customer_id varchar, outcome integer);
