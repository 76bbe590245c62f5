-- One row per published period, known by its first day. Version 0 stands for the user's own raw scores.
-- `checked_volume` and `checked_stamp` say how many rows, and which, the period had when it was checked.
create table {{ tables }}.score_periods (
    period date not null, version integer not null, audience varchar not null,
    published_at timestamp not null, data_through date, checked_volume bigint, checked_stamp bigint
);

-- One row per published period, market and category: what its promise rests on.
-- `segment` numbers them within the period: it sorts and stores far faster than the two names.
-- An event is a conversion or, of an amount, `event_size` of it: so many equal orders would be as noisy as the real ones.
-- `expected` sums its rows' chances, and `variance` their own variances. The season and the shocks are from scores/volume.py.
-- `first_shock` is the category's for those who never bought it.
create table {{ tables }}.segments (
    period date, segment integer, market varchar, category varchar, size bigint, basis varchar,
    curve_periods integer, curve_events double, base_rate double, signal_until double,
    is_checked boolean, event_size double,
    expected double, variance double, season_odds double, season_volume double,
    shop_shock double, category_shock double, amount_spread double, spend_power double default 1,
    first_shock double
);

-- One row per period, segment and customer. `reached` counts the segment's customers scored this or more.
-- Rows are written in rank order, so they compress well and a segment's rows lie together.
create table {{ tables }}.scores (
    period date, segment integer, customer integer,
    raw_score double, probability double, rank integer, reached integer,
    lift_score double, lift_floor double, past_purchases integer, last_purchase date
);

-- One row per checked period, customer and category that was bought, or whose outcome is unknown. No row means no
-- purchase, so that recording a period's outcomes never rewrites its scores.
-- `added` is the share of a purchase that is credited to a contact, and `added_error` its standard error.
create table {{ tables }}.outcomes (
    period date, category varchar, customer integer, outcome integer, spend double,
    added double, added_spend double, added_error double
);

-- The user's customer table as it was when the current period was published. It gains that table's columns.
create table {{ tables }}.customers (customer integer);
