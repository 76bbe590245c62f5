-- One row per model made by `scores fit` and customer of the table that it last scored. Columns are as in scores.
create table _liftdb.table_scores (
    model varchar, customer_id varchar, raw_score double, probability double,
    rank integer, reached integer, size integer, lift_score double, lift_floor double, base_rate double
);
