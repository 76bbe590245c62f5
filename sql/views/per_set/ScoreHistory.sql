{% from "lib/scores.sql" import month_of, about, about_scores, beside, label, score_columns, stored %}
{% from "lib/forecast.sql" import row_columns %}
{% import "lib/suppression.sql" as suppression %}
{% import "lib/control.sql" as control %}
{% set parquet, target = score_set.setting("parquet") or {}, score_set.target %}
{% set later, meanings = {}, dict(about_scores) %}
{{ row_columns(target, later) }}
{% set _ = later.update(
    Suppressed=["s.is_suppressed", suppression.meaning],
    InControlGroup=["s.in_control_group", control.meaning],
) %}
create or replace view ScoreHistory as
select {{ month_of("s.period", score_set) }}, s.customer_id as CustomerId, s.market as Market, s.category as CategoryCode,
    {{ score_columns() }},
    case when s.is_checked then {{ "coalesce(o.spend, 0)" if target.is_amount else label(target, "category") }} end
        as Outcome,
    nullif(m.version, 0) as ModelVersion
    {%- for name, (expression, meaning) in later.items() %},
    {{ expression }} as {{ name }}{{ meanings.update({name: meaning}) or "" }}
    {%- endfor %}
from (
    from {{ stored(score_set.tables, "scores", parquet, score_set.session) }}
        join {{ score_set.tables }}.segments using (period, segment)
) s
    join {{ score_set.tables }}.score_periods m using (period)
    {{ beside(score_set.tables, "outcomes", parquet, "o", ["period", "category"]) }};

{{ lib.comments("ScoreHistory",
    "One row per customer, category and published period. It includes those who must not be contacted.", dict(
    about,
    Outcome=target.meaning ~ ", NULL until the period is checked.",
    ModelVersion="The model's version in ScoreModels. NULL for your own raw scores.",
    **meanings
)) }}
