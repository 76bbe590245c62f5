-- The current month's features, as scores/transactions/ computes them. ScoreFeatures joins the three.
create table _liftdb.pair_features (
    customer_id varchar, category varchar, purchases integer, last_age integer, first_age integer,
    weeks bigint, fast bigint, slow bigint, spend bigint, recent_weeks integer
);
create table _liftdb.customer_features (
    customer_id varchar, market varchar, last_age integer, first_age integer, weeks bigint,
    categories integer, category_weeks integer, fast bigint, slow bigint, spend bigint, recent_weeks integer
);
create table _liftdb.category_features (
    market varchar, category varchar, month date, history_days integer,
    rate_28 float, rate_91 float, share float, repeat_rate float, trend float, loyalty float
);
