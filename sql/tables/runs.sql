-- One row per command that wrote. Times are UTC.
create table _liftdb.runs (
    run integer not null, command varchar not null, subject varchar,
    started timestamp not null, ended timestamp not null, error varchar
);
