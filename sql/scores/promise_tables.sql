-- One row per segment with evidence, and one per point of its curve. `head` is the smallest trusted fraction.
create or replace table _scratch.promises (
    market varchar, category varchar, curve integer, head double, basis varchar,
    curve_months integer, curve_conversions bigint, base_rate double, signal_until double
);
create or replace table _scratch.curves (
    market varchar, category varchar, fraction double, lift double, spline double, is_corner boolean
);
