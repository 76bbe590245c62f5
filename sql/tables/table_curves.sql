-- One row per model made by `scores fit`: what its LiftFloor needs to know of the rows behind its curve.
create table _liftdb.table_curves (model varchar not null, head double, curve_conversions bigint, base_rate double);
