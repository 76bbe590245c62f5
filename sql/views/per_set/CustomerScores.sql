{% from "lib/scores.sql" import month_of, about, about_amount, amount_column, about_scores, score_columns, stored %}
{% set current = score_set.setting("current_period") %}
{% set parquet = {current: (score_set.setting("parquet") or {}).get(current, {})} %}
{% set own_columns = score_set.setting("customer_columns") or [] %}
{# A column of the customer table keeps its name, even if a later release of liftdb has one like it. #}
{% set period = "ScorePeriod" if "period" in own_columns | map("lower") else "Period" %}
{% set meanings = dict(about, **dict(about_scores, **about_amount[score_set.target.is_amount])) %}
{% set _ = meanings.update({period: meanings.pop("Period")}) %}
create or replace view CustomerScores as
select {{ month_of("s.period", score_set) }}, s.customer_id as CustomerId, s.market as Market, s.category as CategoryCode,
    {{ score_columns() }}, s.last_purchase as LastPurchaseDate
    {%- for name in own_columns %}, c.c{{ loop.index }} as {{ name | ident }}{% endfor %},
    s.period as {{ period }} {{- amount_column(score_set) }}
from (from {{ stored(score_set.tables, "scores", parquet) }} join {{ score_set.tables }}.segments using (period, segment)) s
    {% if own_columns %}left join {{ stored(score_set.tables, "customers", parquet) }} c using (customer_id){% endif %}
where s.period = (select max(period) from {{ score_set.tables }}.score_periods);

{{ lib.comments("CustomerScores", "One row per customer and category, for the current period.", dict(
    {}.fromkeys(own_columns, "From the customer table, as it was when the period was published."),
    LastPurchaseDate="When the customer last bought the category, before the period.", **meanings
)) }}
