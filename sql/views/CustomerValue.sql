{% import "lib/values.sql" as values %}
{% set valuing = score_set.valuing_set or score_set %}
create or replace view CustomerValue as
select {{ values.columns }}
from {{ values.stored(valuing) }} v join _liftdb.customer_numbers using (customer)
where period = (select max(period) from {{ valuing.tables }}.score_periods)
    and not is_suppressed and not in_control_group;

{{ lib.comments("CustomerValue",
    "One row per customer, for the current period, less the suppressed and the control group.", values.about
) }}
