{% from "lib/scores.sql" import current_period, days_allowed, month_of %}
create or replace view Status as
with current_period as ({{ current_period(score_set) }})
select {{ month_of("c.period", score_set) }}, m.published_at as PublishedAt, m.data_through as DataThrough, c.checked_through as CheckedThrough,
    c.stale_after as StaleAfter, c.is_stale as IsStale,
    m.audience as Audience, nullif(m.version, 0) as ModelVersion,
    (select sum(size)::bigint from {{ score_set.tables }}.segments s where s.period = c.period) as Scores, c.period as Period
from current_period c left join {{ score_set.tables }}.score_periods m using (period);

{{ lib.comments("Status", "One row: how fresh CustomerScores is. It is all NULL until a period is published.", {
    "Month": "The first day of the month in which Period starts.",
    "Period": "The first day of the period that the current scores are for.",
    "PublishedAt": "When they were published, in UTC.",
    "DataThrough": "The last day of data behind them.",
    "CheckedThrough": "The last period whose promises have been checked.",
    "StaleAfter": "Day " ~ days_allowed[score_set.every] ~ " of the next period, by which new scores are due.",
    "IsStale": "Whether that day has passed.",
    "Audience": "all, new or lapsed.",
    "ModelVersion": "The model's version in ScoreModels.",
    "Scores": "The number of current scores, with those of the suppressed and the control group.",
}) }}
