-- One row per experiment, arm and column that could have been a feature. left_out is the reason, if it was not.
-- A feature that liftdb made from the purchases has a `label` in plain words.
create table _liftdb.uplift_features (
    experiment varchar not null, arm varchar not null, feature varchar not null, left_out varchar, label varchar
);
