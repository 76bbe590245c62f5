-- One row per experiment and cut-off of its policy. Profits are per customer of the whole population.
create table _liftdb.uplift_policies (
    experiment varchar not null, value double not null, cost double not null, budget double, population bigint not null,
    cutoff double, fraction double not null, profit double, low double, high double,
    within_budget boolean not null, chosen boolean not null
);
