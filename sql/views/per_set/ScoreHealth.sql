{% from "lib/scores.sql" import month_of, about %}
{% set target, far_times, far_errors = score_set.target, 2, 5 %}
{% set left_alone = "(h.conversions - coalesce(h.added, 0))" %}
{% macro bought(conversions) %}({{ conversions if target.if_bought else "h.customers - " ~ conversions }}){% endmacro %}
create or replace view ScoreHealth as
select {{ month_of("s.period", score_set) }}, s.market as Market, s.category as CategoryCode, nullif(m.version, 0) as ModelVersion,
    s.size as Customers, h.conversions as Conversions, h.auc as Auc, h.counting_auc as CountingAuc,
    h.top_lift as Top100Lift, h.counting_top_lift as CountingTop100Lift, h.calibration_error as CalibrationError,
    h.score_drift as ScoreDrift, h.crossing as Crossing, h.chance as ChanceToBeatRandom,
    coalesce(h.verdict, 'not checked yet') as Verdict, coalesce(h.retrain, false) as Retrain,
    s.basis as CurveBasis, s.curve_periods as CurveMonths, s.signal_until as SignalUntil, s.period as Period,
    s.expected * coalesce(h.customers / s.size, 1) as ExpectedConversions,
    case when abs({{ left_alone }} - ExpectedConversions) <= {{ far_errors }} * sqrt(s.variance + 1) then 'as expected'
        when {{ bought(left_alone) }} * {{ far_times }} < {{ bought("ExpectedConversions") }}
            then 'far {{ "below" if target.if_bought else "above" }}'
        when {{ bought(left_alone) }} > {{ far_times }} * {{ bought("ExpectedConversions") }}
            then 'far {{ "above" if target.if_bought else "below" }}'
        when h.conversions - s.expected is not null then 'as expected' end as Volume,
    h.contacted as Contacted, h.added as AddedByContact,
    case when h.unmeasured > 0 then h.unmeasured || ' of those contacted got an offer that no holdout has measured, so '
        || 'what they did counts as ordinary business.' end as ContactNote
from {{ score_set.tables }}.segments s
    join {{ score_set.tables }}.score_periods m using (period)
    left join {{ score_set.tables }}.segment_health h using (period, market, category);

{{ lib.comments("ScoreHealth", "One row per published period and segment. Outcome figures are NULL until it is checked.", dict(
    about,
    ModelVersion="The model's version in ScoreModels. NULL for your own raw scores.",
    Customers="How many were scored.",
    Conversions="How many of them converted.",
    Contacted="How many of them a list contacted about the category in the period.",
    AddedByContact="The conversions credited to those contacts. Checks and training leave them out.",
    ContactNote="Says so if the effect of some contacts is unknown, and so was not left out.",
    Auc="The chance that a converter outranked a non-converter. In a spend set, each weighs as much as they spent.",
    CountingAuc="The same for ranking by the number of past purchases.",
    Top100Lift="The top 100's conversion rate, or mean spend, over the base rate.",
    CountingTop100Lift="The same for ranking by the number of past purchases.",
    CalibrationError="The mean gap between Probability and the actual rate, over bands of 5 points.",
    ScoreDrift="The largest gap, from 0 to 1, between this and last period's distributions of RawScore.",
    Crossing="The percentile above which local lift exceeds 1.",
    ChanceToBeatRandom="The chance that 100 customers above the crossing out-convert 100 random ones.",
    Verdict="The worst verdict in LiftChecks, or 'nothing promised', or 'not checked yet'.",
    Retrain="Whether the checks show decay. The next refresh then trains a challenger.",
    CurveBasis="'ok', or why the segment promises only 1.",
    CurveMonths="How many periods were pooled for the curve.",
    ExpectedConversions="The sum of their Probability, to set beside Conversions less AddedByContact.",
    Volume="as expected, far below or far above: Conversions against those expected. Far is under half or over twice the buyers, beyond chance.",
    SignalUntil="The share of customers, from the top, beyond which the curve has no signal and is held at 1.",
)) }}
