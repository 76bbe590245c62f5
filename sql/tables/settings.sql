-- One row per setting, such as the format version. The value is JSON.
create table _liftdb.settings (name varchar not null, value varchar not null);
