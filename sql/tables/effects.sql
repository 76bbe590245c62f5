-- A list's members, counted by what udfs/plans/effects.py tells apart. `arm` is the offer that a plan or a policy
-- chose, which the held out have too, and `offer` is the one that they got. `rate` is the members' own, rounded.
-- `buyers` is NULL until purchases are in. For a running list it counts the wholly loaded days.
create table _liftdb.list_tallies (
    list varchar not null, arm varchar, offer varchar, category varchar, kind varchar, held_out boolean not null,
    rate double, people bigint not null, buyers bigint
);

-- One row per list, tested offer, category and kind of customer: the posterior of log(1 + Increase) in the list's
-- month. `offer` is the key of purchases/contacts.sql.
create table _liftdb.list_effects (
    list varchar, offer varchar, category varchar, kind varchar, log_ratio double, log_ratio_error double
);

-- The same as of the latest list, with the evidence behind it. The kind 'all' averages over the others.
create table _liftdb.offer_effects (
    offer varchar, category varchar, kind varchar, log_ratio double, log_ratio_error double,
    lists bigint, contacted bigint, held_out bigint
);
