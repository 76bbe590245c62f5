-- One row per list. It `is_late` if its period's purchases were in when it was made, and `is_foreign` if the
-- scores know none of its customers. `doubt` is that of an experiment that chose them.
-- Purchases count from `sent`, or else `period`, to `last_day`, which is `length` periods. `offers` are its drawn arms.
-- `outcome` names what measures it, if that came from elsewhere.
create table _liftdb.lists (
    list varchar not null, period date not null, query varchar, holdout double not null, seed bigint not null,
    is_late boolean not null, is_foreign boolean not null, created_at timestamp not null,
    score_set varchar, every varchar, last_day date, doubt varchar,
    target varchar, sent date, length double, offers varchar[], outcome varchar
);

-- One row per list, customer and category. `converted` is NULL until the outcomes are in. `arm` is a policy's, and
-- `offer` is drawn. `revenue` is the customer's, in each of their rows. The rest is their score, from which
-- lib/lists.sql gives `expected`.
create table _liftdb.list_members (
    list varchar not null, customer_id varchar not null, category varchar, held_out boolean not null,
    expected double, converted integer, arm varchar, spend double, offer varchar, revenue double,
    probability double, added double, expected_outcome double, own_spread double, category_spread double, shop_spread double
);

-- One row per list or drawn arm, counted in customers. `at_worst` is the low end of the forecast.
create table _liftdb.list_results (
    list varchar not null, contacted bigint, held_out bigint, expected double, detectable double,
    conversions bigint, holdout_conversions bigint, effect double, low double, high double, p_value double,
    muddied bigint, contacted_twice bigint, spend double, offer varchar, unscored bigint,
    at_least bigint, at_worst bigint, expected_spend double, least_spend double,
    adjusted_effect double, adjusted_low double, adjusted_high double,
    revenue_effect double, revenue_low double, revenue_high double
);

-- The do-not-contact list: one row per person, as digests of the two forms of their id in lib/ids.sql.
create table _liftdb.suppressed (person_digest varchar not null, resemblance_digest varchar not null);
