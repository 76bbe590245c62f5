-- One row per list. It `is_late` if its period's purchases were in when it was made, and `is_foreign` if the
-- scores know none of its customers. `doubt` is that of an experiment that chose them.
-- Purchases count from `sent`, or else `period`, to `last_day`, which is `length` periods. `offers` are its drawn arms.
-- `outcome` names what measures it, if that came from elsewhere. Its `kind` is query, plan or record.
-- `definition` is its set's setup and `categories` are those scored, both as they were when it was made.
-- It `is_measured` once its purchases were taken in. Until then, `hindrance` says why the data did not pass.
-- `stamp` is that of its days' purchases when they were last read: see purchases/reading.sql.
-- `planned_days` is set if its window was shortened to a day that was already loaded.
-- It `has_row_numbers` if those stand for its customers' ids.
-- `choice` is a digest of its cap, its budget and its offers.
-- `file_columns` is the header of its file, whose rows are in a table of their own: see campaigns/making/file.sql.
-- `listed_twice` counts the customers who are on it under several ids.
create table _liftdb.lists (
    list varchar not null, period date not null, query varchar, holdout double not null, seed bigint not null,
    is_late boolean not null, is_foreign boolean not null, created_at timestamp not null,
    score_set varchar, every varchar, last_day date, doubt varchar,
    target varchar, sent date, length double, offers varchar[], outcome varchar,
    kind varchar, definition varchar, categories varchar[], is_measured boolean, hindrance varchar,
    margin double, planned_days integer, erased bigint, erased_held_out bigint, budget double, budget_price double,
    has_row_numbers boolean, choice varchar, file_columns varchar[], stamp bigint, listed_twice bigint
);

-- One row per list, customer and category. `converted` is NULL until the outcomes are in. `arm` is a policy's or a
-- plan's, and `offer` is drawn. From `probability` to `shop_spread` is their score, from which lib/lists.sql gives `expected`.
-- `revenue`, `net_revenue` and `sales`, which counts transactions, are the customer's, in each of their rows.
-- One row of each customer `is_first`. It has `reached_by` if another list, stored or dropped, contacted them in its days.
-- A row `has_dropped_out` if the list's command ran again and left it out.
-- It is then in no later file, but stays in the results. One that `is_listed_twice` is in no result.
-- `customer_kind` and `rate` are explained in campaigns/measuring/effects.sql.
create table _liftdb.list_members (
    list varchar not null, customer_id varchar not null, category varchar, held_out boolean not null,
    expected double, converted integer, arm varchar, spend double, offer varchar, revenue double,
    probability double, added double, expected_outcome double, own_spread double, category_spread double, shop_spread double,
    is_first boolean, reached_by varchar, cost double, discount double, net_revenue double, sales bigint,
    has_dropped_out boolean default false, customer_kind varchar, rate double, is_listed_twice boolean default false
);

-- One row per list or drawn arm, counted in customers. Under `at_worst`, the forecast is broken.
create table _liftdb.list_results (
    list varchar not null, contacted bigint, held_out bigint, expected double, detectable double,
    conversions bigint, holdout_conversions bigint, effect double, low double, high double, p_value double,
    muddied bigint, contacted_twice bigint, spend double, offer varchar, unscored bigint,
    at_least bigint, at_worst bigint, expected_spend double, least_spend double,
    adjusted_effect double, adjusted_low double, adjusted_high double,
    revenue_effect double, revenue_low double, revenue_high double,
    net_effect double, net_low double, net_high double, cost double,
    profit double, profit_low double, profit_high double, discounts double
);

-- One row per list and customer whom its query gave and its rules left out, so that they are not taken for
-- newcomers when its command runs again.
create table _liftdb.list_exclusions (list varchar not null, customer_id varchar not null);

-- One row per list, drawn arm and test of lib/balance.sql. A test of reach has one for each `other` list.
create table _liftdb.list_balance (
    list varchar not null, offer varchar, test varchar not null, other varchar, is_other_dropped boolean,
    seen double, compared_with double, p_value double
);

-- One row per running list, drawn arm and wholly loaded day.
create table _liftdb.list_progress (
    list varchar not null, offer varchar, day date not null,
    effect double, low double, high double, revenue_effect double, revenue_low double, revenue_high double
);

-- The do-not-contact list: one row per person, as digests of the two forms of their id in lib/ids.sql.
-- A row `is_inherited` if it is there only because another id of the same customer is.
create table _liftdb.suppressed (
    person_digest varchar not null, resemblance_digest varchar not null, is_inherited boolean default false
);
