-- One row per model made by `scores fit`: what its LiftFloor needs to know of the rows behind its curve.
create table {{ tables }}.table_curves (model varchar not null, head double, curve_events double, base_rate double);

-- One row per model made by `scores fit` and customer of the table that it last scored. Columns are as in scores.
create table {{ tables }}.table_scores (
    model varchar, customer_id varchar, raw_score double, probability double,
    rank integer, reached integer, size integer, lift_score double, lift_floor double, base_rate double
);
