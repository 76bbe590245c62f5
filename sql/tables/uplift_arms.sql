-- One row per experiment and treated arm: its stored model, its effect on all rows, and the cut-offs of CustomerType.
create table _liftdb.uplift_arms (
    experiment varchar not null, arm varchar not null, stored_model varchar not null, treated bigint, control bigint,
    treated_mean double, control_mean double, effect double, low double, high double, z double, p_value double,
    uplift_cutoff double, baseline_cutoff double
);
