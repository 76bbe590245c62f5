-- One row per published period and customer, in the one set that values customers. Tenth 1 is the most valuable.
create table {{ tables }}.customer_values (
    period date, customer integer, tenth utinyint, first_purchase date,
    past_spend double, expected_spend double, return_chance double
);

-- One row per published period, tenth and month of the year that follows it. `share` is how much of the tenth's value
-- falls in that month. The other columns are filled once the month has passed, from the sales that have that `stamp`.
-- `squares` sums the square of what each customer spent, and `turnover` its size whatever the sign.
create table {{ tables }}.value_months (
    period date, tenth utinyint, month integer, first_day date, last_day date, share double,
    stamp bigint, customers bigint, expected double, actual double, squares double, turnover double
);
