select 1 as segment, customer_id, null as past_purchases, null as last_purchase,
    predict_score({{ name | literal }}, inputs) as raw_score
from _scratch.labelled
{% if part %}where draw >= {{ part[0] | literal }} and draw < {{ part[1] | literal }} and label is not null{% endif %}
