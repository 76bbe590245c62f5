{% from "lib/scores.sql" import month_of, about %}
create or replace view ProbabilityBands as
select {{ month_of("period", score_set) }}, market as Market, category as CategoryCode, width as BandWidth,
    low / 100 as BandLow, (low + width) / 100 as BandHigh, customers as Customers, conversions as Conversions,
    predicted as MeanProbability, actual as ActualRate, period as Period
from {{ score_set.tables }}.score_bands
where kind = 'probability';

{{ lib.comments("ProbabilityBands", "One row per checked period, segment, band width and band of Probability.", dict(
    about,
    BandWidth="5 or 10 points. Filter on one: each covers every customer.",
    BandLow="The band's lowest Probability.",
    BandHigh="Where the next band starts.",
    Customers="How many are in the band.",
    Conversions="How many of them converted.",
    MeanProbability="Their mean Probability.",
    ActualRate="Conversions over Customers.",
)) }}
