-- One row per experiment and treated arm: its stored model, its effect on all rows, and the cut-offs of CustomerType.
-- doubt says why no effect can be claimed. The cap is set only where a few large amounts decide the result.
-- targeting_rows is how many rows tested targeting. It is NULL for an older fit, whose test was its held-out Autoc's.
-- in_plans is false for an arm so small that it may be a stray label.
create table _liftdb.uplift_arms (
    experiment varchar not null, arm varchar not null, stored_model varchar not null, treated bigint, control bigint,
    treated_mean double, control_mean double, effect double, low double, high double, z double, p_value double,
    uplift_cutoff double, baseline_cutoff double, doubt varchar,
    capped_rows bigint, cap double, capped_effect double, capped_low double, capped_high double,
    targeting_rows bigint, targeting_p_value double, in_plans boolean default true
);
