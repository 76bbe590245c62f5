-- One row per published month, market and category: what its promise rests on.
-- `segment` numbers them within the month: it sorts and stores far faster than the two names.
create table _liftdb.segments (
    month date, segment integer, market varchar, category varchar, size bigint, basis varchar,
    curve_months integer, curve_conversions bigint, base_rate double, signal_until double,
    is_checked boolean
);
