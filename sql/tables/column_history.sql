-- One row per --feature column of a customer table, customer, and time that a refresh found its value changed.
-- `data_through` is the last day of the purchases at that time.
create table _liftdb.column_history (
    source varchar not null, name varchar not null, customer_id varchar not null, data_through date not null,
    value varchar
);
