{% from "lib/scores.sql" import month_of, about, about_amount, amount_column, about_scores, label, score_columns, stored %}
{% set parquet, target = score_set.setting("parquet") or {}, score_set.target %}
create or replace view ScoreHistory as
select {{ month_of("s.period", score_set) }}, s.customer_id as CustomerId, s.market as Market, s.category as CategoryCode,
    {{ score_columns() }},
    case when s.is_checked then {{ "coalesce(o.spend, 0)" if target.is_amount else label(target) }} end as Outcome,
    nullif(m.version, 0) as ModelVersion, s.period as Period {{- amount_column(score_set) }}
from (from {{ stored(score_set.tables, "scores", parquet) }} join {{ score_set.tables }}.segments using (period, segment)) s
    join {{ score_set.tables }}.score_periods m using (period)
    left join {{ stored(score_set.tables, "outcomes", parquet) }} o using (period, category, customer_id);

{{ lib.comments("ScoreHistory", "One row per customer, category and published period.", dict(
    about,
    Outcome=target.meaning ~ ", NULL until the period is checked.",
    ModelVersion="The model's version in ScoreModels. NULL for your own raw scores.",
    **dict(about_scores, **about_amount[target.is_amount])
)) }}
