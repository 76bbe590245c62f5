-- The user's monthly features or raw scores, renamed and cast once.
{% set month = setup.date | ident %}
create or replace temp view _liftdb_monthly as
select date_trunc('month', coalesce(
        try_cast({{ month }} as date), try_strptime({{ lib.text(month) }}, ['%Y-%m', '%Y%m', '%Y/%m'])::date
    ))::date as month,
    {{ lib.text(setup.customer | ident) }} as customer_id,
    {{ lib.text(setup.category | ident) if setup.category else "'all'" }} as category,
    {% if not setup.market %}'all'{% else %}coalesce({{ lib.text("r." ~ setup.market | ident) if not setup.market_in_customers else "m._market" }}, 'unknown'){% endif %} as market,
    {{ lib.flag(setup.outcome | ident) }} as outcome,
    {{ lib.text(setup.outcome | ident) }} as given_outcome,
    {% if setup.kind == "scores" -%}
    struct_pack(RawScore := RawScore::double)
    {%- else -%}
    struct_pack(
        {%- for name, is_text in setup.feature_columns.items() %}
        {{ name | ident }} := {{ lib.text(name | ident) if is_text else name | ident ~ "::float" }},
        {%- endfor %}
        {% if setup.market %}Market := {{ lib.text("r." ~ setup.market | ident) if not setup.market_in_customers else "m._market" }},{% endif %}
        CategoryCode := {{ lib.text(setup.category | ident) if setup.category else "'all'" }}
    )
    {%- endif %} as inputs
from _liftdb_rows r
{% if setup.market_in_customers -%}
left join (
    select {{ lib.text(setup.customers_id | ident) }} as _id, {{ lib.text(setup.market | ident) }} as _market
    from _liftdb_customers
) m on m._id = {{ lib.text(setup.customer | ident) }}
{%- endif %};
