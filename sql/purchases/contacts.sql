{# Who was contacted and when, and what that added. campaigns/ writes the tables, and scores/ reads this. #}

{# The name under which a member's results are pooled with others. Letter case does not matter, nor whether an accent
   was saved as one character or as two. '' is no name. #}
{% macro offer_key(name) %}lower(nfc_normalize(trim(coalesce({{ name }}, '')))){% endmacro %}

{# Whether a row of _liftdb.lists was mailed in its days. One that was made after them cannot have been. #}
{% macro was_mailed(list) -%}
(({{ list }}.kind = 'record' or not {{ list }}.is_late) and {{ list }}.has_row_numbers is not true)
{%- endmacro %}

{# One row per contacted member row of each list that has a day in the span. A NULL category stands for all of them.
   `log_ratio` is the posterior mean of log(1 + Increase), on the rate of buying, and `log_ratio_error` is its standard
   deviation. Both are NULL where no mailing with a holdout gives evidence of the member's offer. #}
{% macro contacts(first_day, last_day) %}
select m.list, m.customer_id, m.category, coalesce(l.sent, l.period) as first_day, l.last_day,
    e.log_ratio, e.log_ratio_error
from _liftdb.list_members m
    join _liftdb.lists l on l.list = m.list
    left join _liftdb.list_effects e on e.list = m.list and e.offer = {{ offer_key("coalesce(m.offer, m.arm)") }}
        and e.category is not distinct from m.category and e.kind is not distinct from m.customer_kind
where not m.held_out and {{ was_mailed("l") }}
    and coalesce(l.sent, l.period) <= {{ last_day | literal }} and l.last_day >= {{ first_day | literal }}
{% endmacro %}
