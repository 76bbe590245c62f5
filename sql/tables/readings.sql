-- One row per loaded table, with how its files were read: the fields of the loader's `Reading`, as JSON.
create table _liftdb.readings (table_name varchar not null, reading varchar not null);
