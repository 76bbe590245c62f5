-- One row per month, segment and customer. `reached` counts the segment's customers scored this or more, and
-- `size` all of them. Rows are written in rank order, so most columns compress to almost nothing.
create table _liftdb.scores (
    month date, market varchar, category varchar, customer_id varchar,
    raw_score double, probability double, rank integer, reached integer, size integer,
    lift_score double, lift_floor double, base_rate double, past_purchases integer, last_purchase date
);
