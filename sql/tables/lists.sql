-- One row per list.
create table _liftdb.lists (list varchar not null, month date not null, query varchar, holdout double not null, seed bigint not null);

-- One row per list, customer and category. `converted` is NULL until the month is checked.
create table _liftdb.list_members (
    list varchar not null, customer_id varchar not null, category varchar, held_out boolean not null,
    expected double, converted integer
);

-- One row per list, counted in customers.
create table _liftdb.list_results (
    list varchar not null, month date not null, contacted bigint, held_out bigint, expected double, detectable double,
    conversions bigint, holdout_conversions bigint, effect double, low double, high double, p_value double,
    muddied bigint, contacted_twice bigint
);
