-- One row per experiment, arm and column that could have been a feature. left_out is the reason, if it was not.
create table _liftdb.uplift_features (
    experiment varchar not null, arm varchar not null, feature varchar not null, left_out varchar
);
