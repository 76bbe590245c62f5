-- One row per month, segment and customer. `reached` counts the segment's customers scored this or more.
-- Rows are written in rank order, so they compress well and a segment's rows lie together.
create table _liftdb.scores (
    month date, segment integer, customer_id varchar,
    raw_score double, probability double, rank integer, reached integer,
    lift_score double, lift_floor double, past_purchases integer, last_purchase date
);
