-- One row per experiment, treated arm and outcome, the first being the one that the models learned.
create table _liftdb.uplift_outcomes (
    experiment varchar not null, arm varchar not null, outcome varchar not null, treated_mean double, control_mean double,
    effect double, low double, high double, p_value double, adjusted_effect double, adjusted_low double, adjusted_high double,
    is_amount boolean
);
