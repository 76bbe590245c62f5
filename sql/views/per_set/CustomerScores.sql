{% from "lib/scores.sql" import about, about_scores, beside, month_of, score_columns, stored %}
{% from "lib/forecast.sql" import row_columns %}
{% set current = score_set.setting("current_period") %}
{% set parquet = {current: (score_set.setting("parquet") or {}).get(current, {})} %}
{% set own_columns, later = score_set.setting("customer_columns") or [], {} %}
{{ row_columns(score_set.target, later) }}
{% set _ = later.update(
    Suppressed=["false", "Always false: this view leaves out the do-not-contact list. ScoreHistory has everyone."],
    InControlGroup=["false", "Always false: this view leaves out the control group. ScoreHistory has everyone."],
) %}
{% set meanings = dict(about_scores, Month=about.Month, Market=about.Market, CategoryCode=about.CategoryCode) %}
create or replace view CustomerScores as
select {{ month_of("s.period", score_set) }}, s.customer_id as CustomerId, s.market as Market, s.category as CategoryCode,
    {{ score_columns() }}, s.last_purchase as LastPurchaseDate
    {%- for name in own_columns %}, c.c{{ loop.index }} as {{ name | ident }}{% endfor %}
    {%- for name, (expression, meaning) in later.items() %},
    {#- A column of the customer table keeps its name, even if a later release of liftdb has one like it. #}
    {% set name = "Score" ~ name if name | lower in own_columns | map("lower") else name -%}
    {{ expression }} as {{ name }}{{ meanings.update({name: meaning}) or "" }}
    {%- endfor %}
from (
    from {{ stored(score_set.tables, "scores", parquet, score_set.session) }}
        join {{ score_set.tables }}.segments using (period, segment)
) s
    {% if own_columns %}{{ beside(score_set.tables, "customers", parquet, "c") }}{% endif %}
where s.period = (select max(period) from {{ score_set.tables }}.score_periods)
    and not s.is_suppressed and not s.in_control_group;

{{ lib.comments("CustomerScores",
    "One row per customer and category, for the current period, less the suppressed and the control group.", dict(
    {}.fromkeys(own_columns, "From the customer table, as it was at the last refresh or load."),
    LastPurchaseDate="When the customer last bought the category, before the period.", **meanings
)) }}
