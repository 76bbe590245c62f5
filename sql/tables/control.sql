-- One row per control group. `until` is its last day. `hindrance` says why the data of its next result did not pass.
-- `erased` counts the members whom `forget` has taken out.
-- Customers up to the number `last_drawn` were known when it started, or when scores or a list last obeyed it.
create table _liftdb.control_groups (
    number integer not null, since date not null, until date, share double not null, seed varchar not null, hindrance varchar,
    erased integer default 0, last_drawn integer
);

-- One row per control group and known customer in it. The seed decides who is; this lets views show them.
create table _liftdb.control_members (number integer not null, customer_id varchar not null);

-- One row per control group and month. `stamp` is that of the purchases behind it: see purchases/reading.sql.
-- `largest_share` is the share of the variance that comes from a few customers. `erased` is the group's at the time.
-- `drawn_twice` counts the customers who are left out because they were drawn under several ids.
create table _liftdb.control_results (
    number integer not null, through date not null, customers bigint, held_out bigint,
    effect double, low double, high double, largest_share double, erased integer, stamp bigint,
    drawn_twice bigint
);
