{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftHoldout as
select experiment as Experiment, arm as Arm, customer_id as CustomerId, received is not null as Treated,
    outcome as Outcome, propensity as Propensity, uplift as Uplift,
    caveat as Caveat
from _liftdb.uplift_rows left join {{ uplift.caveats }} using (experiment)
where held_out and coalesce(received = arm, true);

{{ lib.comments("UpliftHoldout", "One row per experiment, arm and held-out customer, for use with the macros.", dict(shared.arm,
    CustomerId="The customer's id, if the source had one.",
    Treated="Whether they got the arm or were in control.",
    Outcome="Their outcome.",
    Propensity="Their chance of the arm rather than control, if chances differed.",
    Uplift="The chosen model's prediction.",
    Caveat=shared.caveat,
)) }}
