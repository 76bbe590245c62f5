-- One row per experiment: where its rows came from and how they were read. source_table is NULL for a file or a frame.
create table _liftdb.experiments (
    experiment varchar not null, source varchar not null, source_table varchar, id_column varchar,
    treatment_column varchar not null, outcome_column varchar not null, propensity_column varchar,
    control varchar not null, customers bigint not null
);
