-- Step 5: the model's score for every candidate in these categories.
select segment, customer_id, past_purchases, last_purchase,
    {% if model %}predict_score({{ model | literal }}, inputs){% else %}inputs.RawScore{% endif %} as raw_score
from _liftdb_candidates
{% if categories %}where category between {{ categories[0] | literal }} and {{ categories[-1] | literal }}{% endif %}
