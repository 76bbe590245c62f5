-- One row per experiment and cut-off of its policy. Profits are per customer of the whole population.
-- value is NULL if each customer has their own, and cost if the arms' differ.
create table _liftdb.uplift_policies (
    experiment varchar not null, value double, cost double, budget double, population bigint not null,
    cutoff double, fraction double not null, profit double, low double, high double,
    within_budget boolean not null, chosen boolean not null
);
