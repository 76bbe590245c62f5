{% from "lib/scores.sql" import about %}
create or replace view LocalLift as
select b.month as Month, b.market as Market, b.category as CategoryCode,
    b.low as PercentileLow, b.low + b.width as PercentileHigh, b.customers as Customers, b.conversions as Conversions,
    b.lift as LocalLift, b.lift - 1 as Improvement, earlier.lift as LastMonthLift
from _liftdb.score_bands b
    left join _liftdb.score_bands earlier
        on earlier.month = (b.month - interval 1 month)::date and earlier.kind = b.kind
        and earlier.market = b.market and earlier.category = b.category and earlier.low = b.low
where b.kind = 'percentile';

{{ lib.comments("LocalLift", "One row per checked month, segment and band of five percentiles.", dict(
    about,
    PercentileLow="Where the band starts. Tied customers share the band of the lowest.",
    PercentileHigh="Where the band ends.",
    Customers="How many are in the band.",
    Conversions="How many of them converted.",
    LocalLift="The band's conversion rate over the base rate.",
    Improvement="LocalLift minus 1.",
    LastMonthLift="The same band's LocalLift a month earlier.",
)) }}
