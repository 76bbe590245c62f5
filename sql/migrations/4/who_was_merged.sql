-- The maps as `liftdb merge` was given them: one row per id or code that was merged into another.
create table _liftdb.customer_merges (customer_id varchar not null, merged_into varchar not null);
create table _liftdb.category_merges (category varchar not null, merged_into varchar not null);

-- The same with the chains resolved: one row per id or code in a map, on either side. `survivor` is the end of its
-- chain, and `first` is the start of the longest chain that ends there. `person` is from lib/ids.sql.
create table _liftdb.merged_ids (person varchar, customer_id varchar, survivor varchar, first varchar);
create table _liftdb.merged_codes (category varchar, survivor varchar, first varchar);

-- One row per control group and id under which a customer had been drawn for it before they were merged.
create table _liftdb.earlier_draws (seed varchar not null, customer_id varchar not null);

-- One row per control group and merged id whose own draw `is_overturned`, or whose customer `is_drawn_twice`.
create table _liftdb.merged_draws (
    seed varchar not null, person varchar, customer_id varchar, is_overturned boolean, is_drawn_twice boolean
);

alter table _liftdb.customer_numbers add column survivor integer;
alter table _liftdb.customer_numbers add column first_id varchar;
alter table _liftdb.suppressed add column is_inherited boolean default false;
alter table _liftdb.list_members add column is_listed_twice boolean default false;
alter table _liftdb.lists add column listed_twice bigint;
alter table _liftdb.control_results add column drawn_twice bigint;
alter table _liftdb.control_groups add column last_drawn integer;
update _liftdb.control_groups set last_drawn = (select max(customer) from _liftdb.customer_numbers);
