-- One row per sampled row of an experiment, and per scored customer, whose position is NULL.
-- amounts holds the experiment's amount_columns, one of which a policy may take as each customer's value.
create table _liftdb.uplift_amounts (
    experiment varchar not null, position integer, customer_id varchar, amounts double[] not null
);
