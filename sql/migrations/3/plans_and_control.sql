-- Plans and control groups are new.
create table _liftdb.plan_offers (
    list varchar not null, offer varchar not null, category varchar not null, basis varchar not null,
    cost double, value double, is_amount boolean,
    customers bigint, held_out bigint, expected_spend double, expected_gain double, loss double, limited_by varchar,
    effect double, low double, high double, increase double, gain double, gain_low double, gain_high double
);

create table _liftdb.control_groups (
    number integer not null, since date not null, until date, share double not null, seed varchar not null, hindrance varchar,
    erased integer default 0
);

create table _liftdb.control_members (number integer not null, customer_id varchar not null);

create table _liftdb.control_results (
    number integer not null, through date not null, customers bigint, held_out bigint, sales bigint,
    effect double, low double, high double, largest_share double, erased integer
);
