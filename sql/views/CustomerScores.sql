{% from "lib/scores.sql" import about, about_scores, score_columns, stored %}
{% set files = (setting("parquet") or {}).get(setting("current_month"), {}) %}
{% set own_columns = setting("customer_columns") or [] %}
create or replace view CustomerScores as
select s.month as Month, s.customer_id as CustomerId, s.market as Market, s.category as CategoryCode,
    {{ score_columns() }}, s.last_purchase as LastPurchaseDate
    {%- for name in own_columns %}, c.c{{ loop.index }} as {{ name | ident }}{% endfor %}
from (from {{ stored("scores", [files]) }} join _liftdb.segments using (month, segment)) s
    {% if own_columns %}left join {{ stored("customers", [files]) }} c using (customer_id){% endif %}
where s.month = (select max(month) from _liftdb.score_months);

{{ lib.comments("CustomerScores", "One row per customer and category, for the current month.", dict(
    {}.fromkeys(own_columns, "From the customer table, as it was when the month was published."),
    LastPurchaseDate="When the customer last bought the category, before the month.", **dict(about, **about_scores)
)) }}
