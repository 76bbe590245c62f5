-- One row per plan and offer: its terms, what the plan expects of it, and from `effect` to `gain_high`, what was
-- measured.
-- `loss` is what its contacts that lose money are expected to lose. `first_guess` is the offers file's Increase.
create table _liftdb.plan_offers (
    list varchar not null, offer varchar not null, category varchar not null, basis varchar not null,
    cost double, value double, is_amount boolean,
    customers bigint, held_out bigint, expected_spend double, expected_gain double, loss double, limited_by varchar,
    effect double, low double, high double, increase double, gain double, gain_low double, gain_high double,
    first_guess double, expected_gain_low double, expected_gain_high double, learning_cost double
);
