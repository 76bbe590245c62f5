{% from "lib/scores.sql" import month_of, about %}
create or replace view LiftChecks as
select {{ month_of("period", score_set) }}, market as Market, category as CategoryCode,
    min_lift_score{{ "::integer" if score_set.target.checks_per_lift == 1 }} as MinLiftScore,
    customers as Customers, conversions as Conversions, base_rate as BaseRate,
    predicted as PredictedLift, lift_floor as LiftFloor,
    actual as ActualLift, actual_low as ActualLow, actual_high as ActualHigh, verdict as Verdict, is_distinct as IsDistinct,
    period as Period
from {{ score_set.tables }}.lift_checks;

{{ lib.comments("LiftChecks", "One row per checked period, segment and minimum score.", dict(
    about,
    MinLiftScore="The group is the customers with this LiftScore or more.",
    Customers="The size of the group.",
    Conversions="How many of them converted.",
    BaseRate="The whole segment's conversion rate, or mean spend, in the period.",
    PredictedLift="The group's lowest LiftScore.",
    LiftFloor="That score's LiftFloor.",
    ActualLift="The same for the group, over BaseRate.",
    ActualLow="The low end of its 95% interval.",
    ActualHigh="The high end of its 95% interval.",
    Verdict="kept (at or above the floor), within noise, broken, or too little data.",
    IsDistinct="False if the next MinLiftScore has the same group. Filter on it so that a group counts once.",
)) }}
