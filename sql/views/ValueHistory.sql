{% import "lib/values.sql" as values %}
{% import "lib/control.sql" as control %}
{% import "lib/suppression.sql" as suppression %}
create or replace view ValueHistory as
select {{ values.columns }}, is_suppressed as Suppressed, in_control_group as InControlGroup
from {{ values.stored(score_set.valuing_set or score_set) }} v join _liftdb.customer_numbers using (customer);

{{ lib.comments("ValueHistory",
    "One row per customer and published period. It includes those who must not be contacted.",
    dict(values.about, Suppressed=suppression.meaning, InControlGroup=control.meaning)
) }}
