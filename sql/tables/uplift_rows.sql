-- One row per experiment, arm and sampled row, predicted by a model that never saw it (out of fold, if it trained).
-- received is the arm that the row got, NULL for control, and chance is the probability of that.
-- unit numbers its cluster, if clusters were assigned. Where nobody randomized, the row's outcome is foretold in both arms.
-- scoring_uplift is from the model that scores, which saw the row.
create table _liftdb.uplift_rows (
    experiment varchar not null, arm varchar not null, position integer not null, customer_id varchar,
    held_out boolean not null, received varchar, outcome double not null, chance double not null,
    propensity double, uplift double not null, unit integer, expected_with double, expected_without double,
    scoring_uplift double
);
