{% from "lib/scores.sql" import no_customer %}
-- The transactions, renamed and cast once. Refunds and rows with no customer or date are not purchases.
create or replace temp view _liftdb_purchases as
select * from (
    select {{ lib.text(setup.customer | ident) }} as customer_id,
        {{ lib.text(setup.category | ident) if setup.category else "'all'" }} as category,
        {{ lib.text(setup.market | ident) if setup.market and not setup.market_in_customers else "null::varchar" }} as market,
        {{ setup.date | ident }}::date as day,
        {{ (setup.amount | ident) ~ "::double" if setup.amount else "1::double" }} as amount
    from _liftdb_rows
)
where customer_id not in {{ no_customer }} and day is not null and (amount is null or amount > 0 and isfinite(amount));
