-- A list keeps its definition, its costs and the tests of its balance. Older lists share their period's draw, and take
-- their set's setup as it is now. Their categories stay NULL, which stands for those that the set has when they are measured.
alter table _liftdb.lists add column kind varchar;
alter table _liftdb.lists add column has_own_draw boolean;
alter table _liftdb.lists add column definition varchar;
alter table _liftdb.lists add column categories varchar[];
alter table _liftdb.lists add column is_measured boolean;
alter table _liftdb.lists add column hindrance varchar;
alter table _liftdb.lists add column margin double;
alter table _liftdb.lists add column planned_days integer;
alter table _liftdb.lists add column erased bigint;
alter table _liftdb.lists add column erased_held_out bigint;
alter table _liftdb.lists add column budget double;
alter table _liftdb.lists add column budget_price double;
alter table _liftdb.list_members add column is_first boolean;
alter table _liftdb.list_members add column reached_by varchar;
alter table _liftdb.list_members add column cost double;
alter table _liftdb.list_members add column discount double;
alter table _liftdb.list_members add column net_revenue double;
alter table _liftdb.list_members add column sales bigint;
{% for name in ["net_effect", "net_low", "net_high", "cost", "profit", "profit_low", "profit_high"] -%}
alter table _liftdb.list_results add column {{ name }} double;
{% endfor %}
create table _liftdb.list_exclusions (list varchar not null, customer_id varchar not null);

create table _liftdb.list_balance (
    list varchar not null, offer varchar, test varchar not null, other varchar, is_other_dropped boolean,
    seen double, compared_with double, p_value double
);

create table _liftdb.list_progress (
    list varchar not null, offer varchar, day date not null,
    effect double, low double, high double, revenue_effect double, revenue_low double, revenue_high double
);

update _liftdb.lists l
set kind = 'query', has_own_draw = false, erased = 0, erased_held_out = 0,
    definition = (
        select nullif(value, 'null') from _liftdb.settings
        where name = case when l.score_set = 'main' then 'scores' else l.score_set || '/scores' end
    ),
    is_measured = exists (
        from _liftdb.list_members m
        where m.list = l.list and (m.revenue is not null or l.outcome is null and m.converted is not null)
    );
update _liftdb.list_members set is_first = rowid in (select min(rowid) from _liftdb.list_members group by list, customer_id);
