-- One row per curve and point. The corners alone define the spline. A labelled table's curve has no month.
create table _liftdb.curves (
    curve varchar, month date, market varchar, category varchar,
    fraction double, lift double, spline double, is_corner boolean
);
