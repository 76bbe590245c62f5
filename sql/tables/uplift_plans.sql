-- One row per experiment and plan of its policy, as PolicyComparison shows it.
create table _liftdb.uplift_plans (
    experiment varchar not null, policy varchar not null, arm varchar, contacts bigint not null, profit double not null,
    low double, high double, recommended boolean not null, cost double not null, allowance double not null,
    plan varchar not null, basis varchar not null, advice varchar
);
