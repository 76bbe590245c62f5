{% from "lib/scores.sql" import about, about_scores, score_columns, stored %}
{% set months = (setting("parquet") or {}).values() %}
create or replace view ScoreHistory as
select s.month as Month, s.customer_id as CustomerId, s.market as Market, s.category as CategoryCode,
    {{ score_columns() }},
    case when not s.is_checked then null when o.customer_id is null then 0 else o.outcome end as Outcome,
    nullif(m.version, 0) as ModelVersion
from (from {{ stored("scores", months) }} join _liftdb.segments using (month, segment)) s
    join _liftdb.score_months m using (month)
    left join {{ stored("outcomes", months) }} o using (month, category, customer_id);

{{ lib.comments("ScoreHistory", "One row per customer, category and published month.", dict(
    about,
    Outcome="1 if the customer converted in the month, 0 if not, NULL until the month is checked.",
    ModelVersion="The model's version in ScoreModels. NULL for your own raw scores.",
    **about_scores
)) }}
