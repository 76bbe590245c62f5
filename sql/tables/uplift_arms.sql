-- One row per experiment and treated arm: its stored model, its effect on all rows, and the cut-offs of CustomerType.
-- doubt says why no effect can be claimed. The cap is set only where a few large amounts decide the result.
create table _liftdb.uplift_arms (
    experiment varchar not null, arm varchar not null, stored_model varchar not null, treated bigint, control bigint,
    treated_mean double, control_mean double, effect double, low double, high double, z double, p_value double,
    uplift_cutoff double, baseline_cutoff double, doubt varchar,
    capped_rows bigint, cap double, capped_effect double, capped_low double, capped_high double
);
