-- One row per list. It `is_late` if its period's purchases were in when it was made, and `is_foreign` if the
-- scores know none of its customers. `doubt` is that of an experiment that chose them.
-- The last four are its forecast for the contacted, of which `at_worst` is the low end.
create table _liftdb.lists (
    list varchar not null, period date not null, query varchar, holdout double not null, seed bigint not null,
    is_late boolean not null, is_foreign boolean not null, created_at timestamp not null,
    score_set varchar, every varchar, last_day date, doubt varchar,
    at_least bigint, at_worst bigint, expected_spend double, least_spend double
);

-- One row per list, customer and category. `converted` is NULL until the period is checked. `arm` is a policy's.
create table _liftdb.list_members (
    list varchar not null, customer_id varchar not null, category varchar, held_out boolean not null,
    expected double, converted integer, arm varchar, spend double
);

-- One row per list, counted in customers.
create table _liftdb.list_results (
    list varchar not null, contacted bigint, held_out bigint, expected double, detectable double,
    conversions bigint, holdout_conversions bigint, effect double, low double, high double, p_value double,
    muddied bigint, contacted_twice bigint, spend double
);

-- The do-not-contact list: one row per person, as digests of the two forms of their id in lib/ids.sql.
create table _liftdb.suppressed (person_digest varchar not null, resemblance_digest varchar not null);
