-- One row per published month, market and category: what its promise rests on.
create table _liftdb.segments (
    month date, market varchar, category varchar, size bigint, basis varchar,
    curve_months integer, curve_conversions bigint, base_rate double, signal_until double
);
