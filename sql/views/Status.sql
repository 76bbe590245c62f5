create or replace view Status as
with current_month as (
    select max(month) as month, (max(month) + interval 1 month + interval 6 day)::date as stale_after,
        max(month) filter (checked_volume is not null) as checked_through
    from _liftdb.score_months
)
select c.month as Month, m.published_at as PublishedAt, m.data_through as DataThrough, c.checked_through as CheckedThrough,
    c.stale_after as StaleAfter, epoch_ms(now()) >= epoch_ms((c.stale_after + 1)::timestamp) as IsStale,
    m.audience as Audience, nullif(m.version, 0) as ModelVersion,
    (select sum(size)::bigint from _liftdb.segments s where s.month = c.month) as Scores
from current_month c left join _liftdb.score_months m using (month);

{{ lib.comments("Status", "One row: how fresh CustomerScores is. It is all NULL until a month is published.", {
    "Month": "The first day of the month that the current scores are for.",
    "PublishedAt": "When they were published, in UTC.",
    "DataThrough": "The last day of data behind them.",
    "CheckedThrough": "The last month whose promises have been checked.",
    "StaleAfter": "The seventh day of the next month, by which new scores are due.",
    "IsStale": "Whether that day has passed.",
    "Audience": "all, new or lapsed.",
    "ModelVersion": "The model's version in ScoreModels.",
    "Scores": "The number of rows in CustomerScores.",
}) }}
