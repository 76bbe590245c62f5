-- One row per experiment: where its rows came from and how they were read. source_table is NULL for a file or a frame.
-- ids_are_row_numbers says that the fit had an id column, and that the table last scored lacked it.
-- has_scored_ids says that the table last scored had an id column, whether or not the fit did.
-- caveat says what the results assume, and is set exactly when nobody randomized.
create table _liftdb.experiments (
    experiment varchar not null, source varchar not null, source_table varchar, id_column varchar,
    treatment_column varchar not null, outcome_column varchar not null, propensity_column varchar,
    control varchar not null, customers bigint not null, is_amount boolean, ids_are_row_numbers boolean default false,
    strata_column varchar, cluster_column varchar, planned_share double, excluded varchar[],
    caveat varchar, amount_columns varchar[], has_scored_ids boolean
);
