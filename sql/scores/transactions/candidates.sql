{% from "lib/features.sql" import features, pairs %}
{% with rows = "_scratch.category_features" %}{% include "scores/segments.sql" %}{% endwith %}

-- The rows to score: the audience of each category. `inputs` is what the model reads.
create or replace temp view _liftdb_candidates as
select s.segment, c.customer_id, k.category,
    coalesce(p.purchases, 0) as past_purchases, k.month - p.last_age as last_purchase,
    struct_pack(
        {%- for name, (expression, _) in features.items() %}
        {{ name }} := ({{ expression }})::float{{ "," if not loop.last }}
        {%- endfor %}
        {%- for name, is_text in setup.feature_columns.items() %},
        {{ (("Customer" if name | lower in features | map("lower") else "") ~ name) | ident }} := {{ lib.text("a." ~ name | ident) if is_text else "a." ~ name | ident ~ "::float" }}
        {%- endfor %}
        {%- if setup.ranker == "per-category" %}, CategoryCode := k.category{% endif %}
    ) as inputs
from {{ pairs("_scratch") }}
    join _scratch.segments s on s.market = k.market and s.category = k.category
    {% if setup.feature_columns %}left join _liftdb_customers a on {{ lib.text("a." ~ setup.customers_id | ident) }} = c.customer_id{% endif %}
{% if setup.audience == "new" %}where p.purchases is null{% endif %}
{% if setup.audience == "lapsed" %}where p.last_age > {{ setup.lapsed_days | literal }}{% endif %};
