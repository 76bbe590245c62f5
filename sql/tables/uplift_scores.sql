-- One row per experiment, arm and scored customer.
create table _liftdb.uplift_scores (
    experiment varchar not null, arm varchar not null, customer_id varchar not null, uplift double not null,
    baseline double not null, rank bigint not null, percentile double not null, customer_type varchar not null
);
