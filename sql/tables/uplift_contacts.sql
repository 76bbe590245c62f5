-- One row per scored customer of an experiment that has a policy. arm is the one that the recommended plan would give them.
create table _liftdb.uplift_contacts (
    experiment varchar not null, customer_id varchar not null, arm varchar not null, contact boolean not null,
    uplift double not null, profit double not null, rank bigint not null
);
