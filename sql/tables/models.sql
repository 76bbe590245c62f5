-- One row per stored model. Parameters and metrics are JSON.
create table _liftdb.models (
    model varchar not null, kind varchar not null, source varchar, training_rows bigint,
    parameters varchar, metrics varchar
);
