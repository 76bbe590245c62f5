-- One row per checked month, segment and band. `kind` is 'percentile' or 'probability', cut into `width` points.
create table _liftdb.score_bands (
    month date, market varchar, category varchar, kind varchar, width integer, low integer,
    customers bigint, conversions bigint, predicted double, actual double, lift double
);
