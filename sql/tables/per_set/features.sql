-- The current period's features, as purchases/features.sql computes them. ScoreFeatures joins the three.
-- The columns about a year's spend and about baskets are filled only where the outcome is an amount.
create table {{ tables }}.pair_features (
    customer integer, category_number integer, purchases integer, last_age integer, first_age integer,
    weeks bigint, fast bigint, slow bigint, spend bigint, recent_weeks integer,
    year_spend double, largest double, year_purchases integer
);
create table {{ tables }}.customer_features (
    customer integer, market varchar, last_age integer, first_age integer, weeks bigint,
    categories integer, category_weeks integer, fast bigint, slow bigint, spend bigint, recent_weeks integer,
    basket_count integer, baskets bigint, tastes float[]
);
create table {{ tables }}.category_features (
    market varchar, category varchar, period date, history_days integer,
    rate_28 float, rate_91 float, share float, repeat_rate float, trend float, loyalty float,
    shop_basket float, basket float, other_weeks float, appeals float[], own_appeal float, category_number integer
);
