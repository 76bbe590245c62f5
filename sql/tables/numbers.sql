-- One row per customer id that purchases or scores have had. Whole numbers join, sort and store far faster than text,
-- so the large private tables know a customer by a column `customer`. `digest` is a hash of the id, to sample by.
-- The two flags say who must not be contacted: store/schema.py renews them after every write.
-- A merged id has the number of its `survivor`. A survivor is sampled and sorted by their `first_id`, so that a new id
-- changes no score.
create table _liftdb.customer_numbers (
    customer integer not null, customer_id varchar not null, digest uinteger,
    is_suppressed boolean, in_control_group boolean, survivor integer, first_id varchar
);

-- One row per category code that purchases have had.
create table _liftdb.category_numbers (category_number integer not null, category varchar not null);

-- The numbered copies of the user's transactions: see purchases/reading.sql. They can be made again at any time.
create schema _liftdb_sales;
