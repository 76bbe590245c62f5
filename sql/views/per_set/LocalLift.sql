{% from "lib/scores.sql" import month_of, about %}
create or replace view LocalLift as
select {{ month_of("b.period", score_set) }}, b.market as Market, b.category as CategoryCode,
    b.low as PercentileLow, b.low + b.width as PercentileHigh, b.customers as Customers, b.conversions as Conversions,
    b.lift as LocalLift, b.lift - 1 as Improvement, earlier.lift as LastMonthLift, b.period as Period
from {{ score_set.tables }}.score_bands b
    left join {{ score_set.tables }}.score_bands earlier
        on earlier.period = (b.period - interval 1 {{ score_set.every }})::date and earlier.kind = b.kind
        and earlier.market = b.market and earlier.category = b.category and earlier.low = b.low
where b.kind = 'percentile';

{{ lib.comments("LocalLift", "One row per checked period, segment and band of five percentiles.", dict(
    about,
    PercentileLow="Where the band starts. Tied customers share the band of the lowest.",
    PercentileHigh="Where the band ends.",
    Customers="How many are in the band.",
    Conversions="How many of them converted.",
    LocalLift="The band's conversion rate over the base rate.",
    Improvement="LocalLift minus 1.",
    LastMonthLift="The same band's LocalLift a period earlier.",
)) }}
