-- Offers learn from every mailing. The members of an older list have no kind, and its plan kept no first guess.
alter table _liftdb.list_members add column customer_kind varchar;
alter table _liftdb.list_members add column rate double;
update _liftdb.list_members m
set rate = -ln(least(greatest(case when l.target = 'lapse' then probability else 1 - probability end, 1e-4), 1 - 1e-6))
from _liftdb.lists l where l.list = m.list and probability is not null;

alter table _liftdb.plan_offers add column first_guess double;
alter table _liftdb.plan_offers add column expected_gain_low double;
alter table _liftdb.plan_offers add column expected_gain_high double;
alter table _liftdb.plan_offers add column learning_cost double;

create table _liftdb.list_tallies (
    list varchar not null, arm varchar, offer varchar, category varchar, kind varchar, held_out boolean not null,
    rate double, people bigint not null, buyers bigint
);

create table _liftdb.list_effects (
    list varchar, offer varchar, category varchar, kind varchar, log_ratio double, log_ratio_error double
);

create table _liftdb.offer_effects (
    offer varchar, category varchar, kind varchar, log_ratio double, log_ratio_error double,
    lists bigint, contacted bigint, held_out bigint
);

insert into _liftdb.list_tallies
select m.list, m.arm, case when not held_out then coalesce(m.offer, m.arm) end, category, null, held_out,
    exp(round(4 * ln(rate)) / 4), count(*),
    sum(case when l.outcome is not null then null when l.target = 'lapse' then 1 - converted else converted end)
from _liftdb.list_members m join _liftdb.lists l using (list)
group by m.list, m.arm, m.offer, category, held_out, exp(round(4 * ln(rate)) / 4), converted is null;
